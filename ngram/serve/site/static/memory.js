// Keeps the typist's personal file in IndexedDB, where all tabs of the site share it.
//
// Python works on a copy. A change reads the newest file, changes it and stores it within one
// transaction, so tabs cannot overwrite each other's words. The store `personal` has the `file`,
// its random `version`, and the answers to the last `lessons`.

const PATH = "personal.db";
const STORE = "personal";
const REMEMBERED = 100; // lessons
const UNKNOWN = Symbol();

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Memory {
  #database;
  #session;
  #files;
  #otherTabs;
  #version = UNKNOWN; // of the copy
  #isStale = true;

  /** Resolves to null if the browser forbids the page to store data. */
  static async open(folder, session, files) {
    const memory = new Memory();
    try {
      const request = indexedDB.open(`ngram ${folder}`);
      request.onupgradeneeded = () => request.result.createObjectStore(STORE);
      memory.#database = await result(request);
    } catch {
      return null;
    }
    memory.#session = session;
    memory.#files = files;
    memory.#otherTabs = new BroadcastChannel(`ngram ${folder}`);
    memory.#otherTabs.onmessage = () => (memory.#isStale = true);
    await memory.answer("health", "{}");
    return memory;
  }

  async answer(route, body) {
    if (this.#session.changes.includes(route)) return this.#change(route, body);
    // The page asks for `words` when it regains the focus, and may have missed a message by then.
    if (this.#isStale || route === "words") {
      await this.#catchUp(this.#database.transaction(STORE).objectStore(STORE));
    }
    return this.#session.answer(route, body);
  }

  async #catchUp(store) {
    this.#isStale = false;
    const version = await result(store.get("version"));
    if (version === this.#version) return;
    const file = await result(store.get("file"));
    this.#files.writeFile(PATH, file ?? new Uint8Array());
    this.#session.open(PATH);
    this.#version = version;
  }

  async #change(route, body) {
    const transaction = this.#database.transaction(STORE, "readwrite");
    const stored = new Promise((resolve) => {
      transaction.oncomplete = () => resolve(true);
      transaction.onabort = () => resolve(false);
    });
    const store = transaction.objectStore(STORE);
    await this.#catchUp(store);

    // A page that closes before its answer comes sends the same lesson at the next visit.
    const id = route === "learn" && JSON.parse(body)?.id;
    const lessons = (await result(store.get("lessons"))) ?? [];
    const earlier = lessons.find((lesson) => lesson.id === id);
    if (earlier) return earlier.reply;
    const reply = this.#session.answer(route, body);
    if (JSON.parse(reply).error) return reply;

    const version = crypto.getRandomValues(new Uint32Array(4)).join("-");
    [this.#version, this.#isStale] = [UNKNOWN, true]; // until the store has the change too
    this.#session.save(PATH);
    store.put(this.#files.readFile(PATH), "file");
    store.put(version, "version");
    if (id) store.put([...lessons, { id, reply }].slice(-REMEMBERED), "lessons");
    if (!(await stored)) throw new Error("the browser has no room to store your words");
    this.#version = version;
    this.#otherTabs.postMessage(null);
    return reply;
  }
}
