// Imported for its effect: it makes `Headers` and `Response` usable under --jitless.
// The first use of `Headers` loads Node's HTTP client, which compiles its parser at once and kills the process if it
// cannot. A compiler that never answers leaves `Headers` and `Response` working.
if (!('WebAssembly' in globalThis)) {
  Reflect.set(globalThis, 'WebAssembly', { compile: () => new Promise(() => undefined) });
  new Headers();
  Reflect.deleteProperty(globalThis, 'WebAssembly');
}

export {};
