// Fetches a site's large files, and keeps them for later visits. Their names follow their content.

/** Resolves to the manifest, and to the bytes of each part by its name. */
export async function download(folder, onProgress) {
  // A page that is served over plain HTTP has no caches.
  const cache = await self.caches?.open(`ngram parts ${folder}`).catch(() => null);
  const listing = `${folder}site.json`;
  const manifest = await (await fetched(listing, await cache?.match(listing))).json();
  const files = Object.values(manifest.parts);
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;

  async function read({ name }) {
    const address = folder + name;
    const kept = await cache?.match(address);
    const counter = new TransformStream({
      transform(chunk, next) {
        onProgress(Math.min(1, (done += chunk.length) / total));
        next.enqueue(chunk);
      },
    });
    const { body } = kept ?? (await fetched(address));
    try {
      const packed = await new Response(body.pipeThrough(counter)).arrayBuffer();
      const unpacking = new Response(packed).body.pipeThrough(new DecompressionStream("gzip"));
      const bytes = await new Response(unpacking).arrayBuffer();
      if (!kept) await cache?.put(address, new Response(packed)).catch(() => {}); // it may be full
      return new Uint8Array(bytes);
    } catch {
      await cache?.delete(address);
      throw new Error(`${name} is damaged, or did not arrive whole`);
    }
  }

  const contents = await Promise.all(files.map(read));
  // The manifest is kept last, so a visit that is cut short leaves the earlier model usable.
  await cache?.put(listing, new Response(JSON.stringify(manifest))).catch(() => {});
  const wanted = [listing, ...files.map(({ name }) => folder + name)];
  for (const { url } of (await cache?.keys()) ?? []) {
    if (!wanted.includes(url)) await cache.delete(url);
  }
  const parts = Object.fromEntries(Object.keys(manifest.parts).map((x, at) => [x, contents[at]]));
  return { manifest, parts };
}

/** Resolves to the host's response, or to `offline` if there is no connection. */
async function fetched(address, offline) {
  const response = await fetch(address, { cache: "no-cache" }).catch(() => offline);
  if (response?.ok) return response;
  const name = address.split("/").at(-1);
  throw new Error(`${name} cannot be fetched (${response?.status ?? "no connection"})`);
}
