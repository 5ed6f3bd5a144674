// Starts the page.

import { render } from "preact";

render(<h1>tailboard</h1>, document.body);
