// Names that every file of the library shares. The DOM's types describe native objects only: the page may have
// replaced any web global, so files get those from `require` or `host.global`.

/** Whatever a page passes in. */
type Input = any;

/** Members that Rust installs on a native interface, whose instances they get as `this`. */
type Members<T> = ThisType<T> & Record<string, unknown>;

type Pair = [name: string, value: string];

declare function require(path: string): any;
