/** Keeps a site for use offline. The build fills in the two constants, so each build is a new service worker. */

const BUILD = "$build";
const FILES = "$files".split(" ").map((name) => new URL(name, location.href).href);

const HOME = new URL(".", location.href).href;
const CACHE_OF_THIS_SITE = `driftbloom ${HOME} `; // other sites may share the origin
const CACHE = CACHE_OF_THIS_SITE + BUILD;
const PATIENCE_MS = 3000; // with a network that neither answers nor fails

const worker = /** @type {any} */ (self); // its own types cannot be mixed with the page's

worker.oninstall = (/** @type {any} */ event) => event.waitUntil(install());
worker.onactivate = (/** @type {any} */ event) => event.waitUntil(activate());
worker.onfetch = (/** @type {any} */ event) => {
  const address = event.request.url.split(/[?#]/)[0];
  if (address === HOME || address === `${HOME}index.html`) event.respondWith(newestPage());
  else if (FILES.includes(address)) event.respondWith(caches.match(address).then((kept) => kept ?? fetch(address)));
};

async function install() {
  const cache = await caches.open(CACHE);
  const keep = async (/** @type {string} */ address) => {
    const kept = await caches.match(address); // the same name means the same bytes, in any build
    await (kept ? cache.put(address, kept) : cache.add(address));
  };
  await Promise.all(FILES.map(keep));
  await cache.add(new Request(HOME, { cache: "no-cache" }));
  await worker.skipWaiting();
}

async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(CACHE_OF_THIS_SITE) && name !== CACHE);
  await Promise.all([...older.map((name) => caches.delete(name)), worker.clients.claim()]);
}

/** The page names the files of its build, so asking the server for it first shows a rebuilt site at once. */
async function newestPage() {
  const newest = fetch(HOME, { cache: "no-cache", redirect: "manual" });
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const answer = await Promise.race([newest.catch(() => null), late]);
  return answer && answer.status < 500 ? answer : ((await caches.match(HOME, { cacheName: CACHE })) ?? newest);
}
