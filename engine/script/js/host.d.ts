// The native functions that only the library may call. They are defined in `src/web/host` and `src/web/cssom`.

export interface HostRequest {
  url: string;
  method: string;
  headers: Pair[];
  body: Uint8Array | null;
  resource: string;
  mode: string;
  credentials: string;
  redirect: string;
  integrity: string;
  hidesReferrer: boolean;
}

export interface HostResponse {
  type: string;
  url: string;
  redirected: boolean;
  status: number;
  statusText: string;
  headers: Pair[];
  body: ArrayBuffer;
  /** Whether pieces follow. */
  isOpen: boolean;
}

/** Its data is an `ArrayBuffer`, a string, or for "close" the code and the reason. */
export interface Piece {
  kind: "bytes" | "text" | "end" | "close" | "failure";
  data: Input;
}
export type OnPiece = (piece: Piece) => void;

export interface MediaType {
  text: string;
  essence: string;
  parameters: Pair[];
}

/** A web global, whatever the page has assigned to its name. */
export function global(name: string): any;
/** The one value of this name in all the realms of the tab. The first to ask makes it. */
export function shared<T>(name: string, make: () => T): T;
/** Calls the page's code. What it throws is reported, and microtasks follow unless a script is running. */
export function invoke(callback: Function, receiver: unknown, ...rest: unknown[]): unknown;
/** Logs and announces that the page's policy has stopped it from turning text into code. */
export function refuseEval(): void;
export function queueTask(task: () => void): void;
/** A timer on the page's clock. */
export function later(callback: () => void, milliseconds: number): number;
export function cancelLater(id: number): void;
/** Milliseconds on the page's clock since `timeOrigin`. */
export function now(): number;
export function timeOrigin(): number;
export function log(level: string, text: string): void;
export function random(length: number): ArrayBuffer;
/** Null for an algorithm that is unknown. */
export function digest(algorithm: string, bytes: Uint8Array): ArrayBuffer | null;

/** The window of the node's document, if it has one. */
export function windowOf(node: Node): any;
/** How many exceptions have been reported so far. */
export function reportedErrors(): number;
/** The engine's name for an object's kind, such as "Date". */
export function classOf(value: unknown): string;
/** Whether a buffer shows a WebAssembly memory. */
export function isBorrowed(buffer: object): boolean;
export function isGlobal(name: string): boolean;
/** Whether the function that asks was called by the page's code, and not by the library's. */
export function isCalledByPage(): boolean;

export function isNode(value: unknown): value is Node;
/** Whether an element that an event at `target` would pass has this attribute. */
export function isAttributeOnPath(target: unknown, name: string): boolean;
/** The stops of an event from `target` up, each with the event's targets as they are seen from there. */
export function eventPath(
  target: Node,
  isComposed: boolean,
  related?: unknown,
  reachesWindow?: boolean,
): [current: any, target: any, related: any, flags: number][];
/** Calls it in its own realm, where `window.event` is the event meanwhile unless that is hidden. */
export function callListener(listener: object, target: object, event: object, isHidden: unknown): void;
/** Makes `:target` the element that the address names. */
export function findTarget(): void;
export function isInShadowTree(value: unknown): boolean;
/** For a node in a shadow tree, its outermost host. Anything else is itself. */
export function outsideShadows(value: unknown): unknown;
/** Null for anything but an element that has it. */
export function attribute(target: unknown, name: string): string | null;
/** Rises when the document's nodes or text change. */
export function contentVersion(): number;
/** HTML for "text/html", and XML otherwise. Null if that is ill-formed. */
export function parseDocument(markup: string, contentType: string, url: string): Document | null;
/** The text in a range that is rendered. */
export function shownText(range: Range): string;
/** Null unless it is an autonomous custom element, or its constructor is running. */
export function customElement(element: Element): { isFormAssociated: boolean; disablesInternals: boolean } | null;
/** Calls one of a custom element's callbacks, if its class has it. */
export function react(element: Element, callback: string, ...rest: unknown[]): void;
/** The shadow root that a custom element's `ElementInternals` may see. */
export function internalShadowRoot(element: Element): ShadowRoot | null;

/** Whether this turn began with something that a person did. */
export function isActedOn(): boolean;
/** Whether, beyond that, someone is there to pick files, save them and open tabs. */
export function mayAppeal(): boolean;
export function openChooser(input: Element): void;
export function download(url: string, name: string): void;
/** Goes through the tab's history, past the entries of this document. */
export function traverse(distance: number): void;
export function giveResult(evaluation: number, isThrown: boolean, text: string): void;
export function focused(): HTMLElement | null;
export function setFocused(element: Element | null): void;
export function hovered(): Element | null;
export function setHovered(element: Element | null): void;
/** These three pass by the accessors that a framework puts on a control to tell its own changes from a person's. */
export function setValue(control: Element, value: string): void;
export function setChecked(input: Element, isChecked: boolean): void;
export function setSelected(option: Element, isSelected: boolean): void;
/** Tells the person why a form was not sent. */
export function complain(message: string): void;

export function isElement(node: Node): boolean;
/** Whether it is the HTML element with this name. */
export function isTag(node: Node, tag: string): boolean;
export function isConnected(node: Node): boolean;
/** Whether it is rendered, and `visibility` does not hide it. */
export function isVisible(element: Element): boolean;
/** Whether it is a control that ignores clicks. */
export function isDisabledControl(element: Element): boolean;
/** Open or closed. */
export function shadowRoot(element: Element): ShadowRoot | null;
/** The element and those that it is shown in. */
export function lineage(element: Element): Element[];
/** The open modal dialogs and popovers, the last on top. */
export function topLayer(): Element[];
/** Null takes the element out of the top layer. */
export function setLayer(element: Element, isModal: boolean | null): void;
export function setCustomStates(element: Element, names: string[]): void;

/** Empty for anything but a built-in control. */
export function controlType(node: Node): string;
export function value(control: Element): string;
/** What a field shows, which is not its value while a person is halfway through a number. */
export function shownValue(control: Element): string;
/** Sets what a field shows, as a person does. */
export function enterValue(control: Element, text: string): void;
/** Sets the value of a file input or a custom control. */
export function storeValue(control: Element, value: string | null): void;
/** Selects or clears an option, until its attribute next changes. */
export function followAttribute(option: Element, isSelected: boolean): void;
export function leadingFloat(text: string | null): number | null;
export function valueToNumber(type: string, value: string): number | null;
/** Null for a type of input that has no numbers. */
export function numberToValue(type: string, number: number): string | null;
/** False if the input has no steps. */
export function stepValue(input: Element, by: number): boolean;
/** Null for a type of input that has none. */
export function textSelection(field: Element): [[start: number, end: number], isBackward: boolean] | null;
export function setTextSelection(field: Element, start: number, end: number, isBackward: boolean): void;
export function willValidate(control: Element): boolean;
/** For each control, a bit for each member of `ValidityState`. */
export function faults(controls: Element[]): number[];
export function declareFaults(control: Element, faults: number): void;
export function setMissesPattern(input: Element, misses: boolean): void;
/** A form's controls, or a select's options. */
export function members(owner: Element): HTMLCollection;
export function labels(control: Element): NodeList | null;
export function formOwner(control: Node): HTMLFormElement | null;
export function listedElements(form: Node): HTMLInputElement[];
export function radioGroup(radio: Element): HTMLInputElement[];
export function sendingControls(form: Node, submitter?: Element | null): Element[];
/** `_charset_` is the encoding of `form`, or else UTF-8. */
export function entriesOf(control: Element, form: Element | null): Pair[];
export function resetForm(form: Element): void;
/** Navigates to what the form sends. A field with bytes is a file, and its text is the file's name. */
export function submit(
  form: Element,
  submitter: Element | null,
  fields: { name: string; text: string; type?: string; bytes?: Uint8Array }[],
  options: { boundary: string; target: string },
): void;

export function mimicsChrome(): boolean;
export function userAgent(): string;
export function isOffline(): boolean;
export function languages(): string[];
export function url(): string;
export function setUrl(url: string): void;
/** An address as the document means it. */
export function resolve(address: string): string | null;
/** The same, whatever the document's encoding. */
export function resolveAsUtf8(address: string): string | null;
/** That of the page, which its frames and workers share. */
export function origin(): string;
/** Navigates the window that `target` names, as a link does. */
export function navigate(url: string, target?: string): void;
export function reload(): void;
/** The URL that an import in the module at `base` means. Throws if there is none. */
export function resolveSpecifier(specifier: string, base: string): string;

/** The window for a `body`'s share of its handlers, or null if it has none; otherwise `target` itself. */
export function handlerOwner(target: object, type: string): object | null;
/** Whether markup can give a handler for this type of event. */
export function isHandlerType(type: string): boolean;
/** Null if it does not compile; undefined if the element's document runs no scripts. */
export function compileHandler(element: Element, type: string, source: string): Function | null | undefined;

/** Makes a worker's realm, and gives what `setUp` of `worker_scope.js` returns there. */
export function startWorker(worker: object, url: string, isModule: boolean, link: object): any;
export function importScript(url: string): void;
/** Ends this realm's timers, requests and tasks. */
export function close(): void;
export function isClosed(): boolean;

export function storageLength(isLocal: boolean): number;
export function storageKey(isLocal: boolean, index: number): string | null;
export function storageKeys(isLocal: boolean): string[];
export function storageGet(isLocal: boolean, key: string): string | null;
/** Null removes the item. Throws if the quota has no room. */
export function storageSet(isLocal: boolean, key: string, value: string | null): void;
export function storageClear(isLocal: boolean): void;

export function parseUrl(address: string, base?: string): string | null;
export function urlPart(url: string, part: string): string;
export function withUrlPart(url: string, part: string, value: string): string;
export function parseQuery(query: string): Pair[];
export function encodeQuery(text: string): string;
export function encode(text: string): ArrayBuffer;
export function encodingName(label: string): string | null;
/** By the byte order mark, the label, or else as UTF-8. */
export function decode(bytes: Uint8Array, label?: string): string;
export function decodeUtf8(bytes: Uint8Array, keepsMark?: boolean): string;
/** One character for each byte. */
export function binaryString(bytes: Uint8Array): string;
export function newCoder(format: string, packs: boolean): object;
/** Null finishes. */
export function code(coder: object, input: Uint8Array | null): ArrayBuffer[];
export function newDecoder(label: string, keepsMark: boolean): object;
export function decodeMore(decoder: object, bytes: Uint8Array, isLast: boolean): [text: string, hadErrors: boolean];

/** The callback gets null for a network error. */
export function fetch(
  request: HostRequest,
  callback: (response: HostResponse | null) => void,
  onPiece?: OnPiece,
): number;
export function fetchNow(request: HostRequest): HostResponse | null;
export function abortFetch(id: number): void;
export function sendText(socket: number, text: string): void;
export function sendBytes(socket: number, bytes: Uint8Array): void;
export function closeSocket(socket: number, code: number | null, reason: string): void;
export function maySendHeader(name: string, value: string, hasCors: boolean): boolean;
export function parseMediaType(text: string): MediaType | null;
/** With no content, forgets the URL. */
export function setBlob(url: string, contentType?: string, bytes?: Uint8Array): void;

export function mediaMatches(query: string): boolean;
export function supports(condition: string): boolean;
export function splitRules(css: string): string[];
/** A style rule's own declarations, and the rules that are nested in it. */
export function splitBody(css: string): [declarations: string, rules: string[]];
export function blockText(css: string): string;
export function blockNames(css: string): string[];
export function blockGet(css: string, name: string): [value: string, isImportant: boolean] | null;
/** An empty value removes the property. Null if nothing changes. */
export function blockSet(css: string, name: string, value: string, isImportant: boolean): string | null;
/** As `blockSet`, in the element's `style` attribute. */
export function setStyle(element: Element, name: string, value: string, isImportant: boolean): void;
/** The properties that a computed style lists. */
export function longhands(): string[];
/** `isAfter` picks `::before` or `::after`. Null for an element that no window shows. */
export function computedValue(element: Element, property: string, isAfter: boolean | null): string | null;
/** The `a` to `f` of a list of transform functions. */
export function transformMatrix(value: string): number[] | null;
/** Of the border box, or of the content box. */
export function size(element: Element, isInner?: boolean): [width: number, height: number];
/** From now on a change to the tree is followed by a frame, in which `update` is called. */
export function onRendering(update: () => void): void;
export function requestRendering(): void;
/** Later changes need another frame. */
export function beginRendering(): void;
/** From now on transitions and animations are looked for. */
export function watchMotion(target: Node | null): void;
/** Those that have started since the last call, and without a timing those that were cancelled. */
export function takeMotion(): {
  element: Element;
  name: string;
  isTransition: boolean;
  timing: [delay: number, duration: number, iterations: number] | null;
}[];
/** The declarations that finished animations hold on the element. */
export function setAnimatedStyle(element: Element, css: string | null): void;
/** Null for a sheet from another origin. */
export function linkedText(url: string): string | null;
/** Has `flush` called before a style is next read. */
export function holdBackSheets(): void;
/** Text that any number of owners can share. */
export function sheetText(css: string): object;
export function setSheets(owner: Node, sheets: object[]): void;

export function timeZone(): string | null;
export function intlZone(name: string): string | null;
/** Null for a key that `Intl.supportedValuesOf` does not know. */
export function intlValues(key: string): string[];
export function intlCurrencyDigits(code: string): number;
export function intlSupports(tag: string): boolean;
export function intlTag(change: "canonicalize" | "maximize" | "minimize", tag: string): string | null;
export function intlPreferences(tag: string): {
  calendar: string;
  numberingSystem: string;
  hourCycle: string;
  direction: string;
  firstDay: number;
  weekend: number[];
};
/** Takes resolved options as JSON. The functions below give text, or with `inParts` a list of parts. */
export function intlFormatter(kind: string, options: string): object;
export function intlNumber(format: object, literal: string, inParts: boolean): Input;
export function intlNumberRange(format: object, start: string, end: string, inParts: boolean): Input;
export function intlDate(format: object, time: number, inParts: boolean): Input;
export function intlDateRange(format: object, start: number, end: number, inParts: boolean): Input;
export function intlDateFields(format: object): Pair[];
export function intlRelative(format: object, literal: string, unit: string, inParts: boolean): Input;
export function intlPlural(rules: object, start: string, end?: string): string;
export function intlPluralCategories(rules: object): string[];
/** The text before each item, and after the last. */
export function intlJoints(format: object, count: number, last: string): string[];
export function intlName(names: object, code: string): string | null;
export function intlCompare(collator: object, first: string, second: string): number;
/** Where each segment ends; negative for a word. */
export function intlSegments(text: string, granularity: string): number[];
export function intlRecase(text: string, tag: string, isUpper: boolean): string;

type WasmType = "i32" | "i64" | "f32" | "f64" | "v128" | "funcref" | "externref";
type WasmKind = "function" | "global" | "memory" | "table";

export function wasmValidate(bytes: Uint8Array): boolean;
export function wasmCompile(bytes: Uint8Array): object;
/** The type is a function's signature, or a global's type. */
export function wasmImports(module: object): { module: string; name: string; kind: WasmKind; type: Input }[];
export function wasmExports(module: object): [name: string, kind: WasmKind][];
export function wasmSections(module: object, name: string): ArrayBuffer[];
/** From the ids of the imports to those of the exports. */
export function wasmInstantiate(module: object, imports: number[]): number[];
/** These four add an item to the store, and give its id. */
export function wasmFunction(callback: Function, parameters: WasmType[], results: WasmType[]): number;
export function wasmGlobal(type: WasmType, isMutable: boolean, value: unknown): number;
export function wasmMemory(initial: number, maximum: number | null): number;
export function wasmTable(type: WasmType, initial: number, maximum: number | null, value: unknown): number;
export function wasmSignature(id: number): [parameters: WasmType[], results: WasmType[]];
export function wasmCall(id: number, ...list: unknown[]): unknown;
export function wasmBuffer(id: number): ArrayBuffer;
export function wasmType(id: number): WasmType;
export function wasmLength(id: number): number;
/** A global's value, or with an index a table's element. */
export function wasmGet(id: number, index?: number): unknown;
export function wasmSet(id: number, value: unknown, index?: number): void;
export function wasmGrow(id: number, count: number, value?: unknown): number;

/** Calls a function of the server's half of this realm's extension. The arguments and the answer are JSON. */
export function callServer(name: string, list: string, callback: (isOk: boolean, said: string) => void): void;
export function callServerNow(name: string): string;
/** Behind `quiet` of `extensions/channel.js`. */
export function whenQuiet(callback: () => void, longest: number, near: number, slow: number): void;
/** Whether a form, a document or this window has a node or a frame by that name or index. */
export function hasNamed(holder: object, name: string): boolean;
export function matchesPattern(pattern: string, url: string): boolean;
