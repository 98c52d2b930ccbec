// The service worker, which keeps the page's small files for use offline. download.js keeps the
// large ones and their manifest. `ngram site` defines FILES above.

const { scope } = self.registration;
const CACHE = `ngram page ${scope}`;

self.addEventListener("install", (event) => {
  const requests = FILES.map((name) => new Request(scope + name, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)));
  self.skipWaiting();
});

// The network comes first, so that a visitor sees a newly published model at once.
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.split(/[?#]/)[0];
  const name = address === scope ? "index.html" : FILES.find((each) => address === scope + each);
  if (!name || request.method !== "GET") return;
  const kept = () => caches.match(scope + name, { cacheName: CACHE });
  event.respondWith(fetch(request, { cache: "no-cache" }).catch(kept));
});
