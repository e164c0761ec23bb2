// The pool alone loads in a third of the time that all of undici takes.
declare module 'undici/lib/dispatcher/pool.js' {
  export { Pool as default } from 'undici';
}
