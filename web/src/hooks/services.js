// Gives components the API and the stores that the page was started with.

import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";

/** @import { Api } from "../api/client.js" */
/** @import { Feed } from "../state/feed.js" */
/** @import { Store } from "../state/store.js" */
/** @import { View } from "../state/view.js" */

/** @typedef {{api: Api, feed: Store<Feed>, view: Store<View>}} Services */

export const ServicesContext = createContext(/** @type {Services | null} */ (null));

export function useServices() {
  const services = useContext(ServicesContext);
  if (!services) {
    throw new Error("ServicesContext has no provider");
  }
  return services;
}

/**
 * @template T
 * @param {Store<T>} store
 */
export function useStore(store) {
  const [value, setValue] = useState(store.get);

  useLayoutEffect(() => {
    const sync = () => setValue(store.get());
    sync();
    return store.subscribe(sync);
  }, [store]);

  return value;
}

/** @returns {[View, (patch: Partial<View>) => void]} */
export function useView() {
  const { view } = useServices();
  return [useStore(view), view.update];
}
