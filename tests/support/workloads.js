// The program that writes the benchmark's logs.

import { fileURLToPath } from "node:url";

export const GENLOGS =
  process.env.GENLOGS ?? fileURLToPath(new URL("../../build/genlogs", import.meta.url));
