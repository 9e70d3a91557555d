/** The page that `make site` wrote, as one file. */
export const OFFLINE = new URL("../../build/site/offline.html", import.meta.url).href;
