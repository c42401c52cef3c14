/** The bundler makes a `data:` address of it. */
declare module '*.svg' {
  const address: string;
  export default address;
}
