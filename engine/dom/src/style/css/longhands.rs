//! The longhands that scripts read, with their initial values.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const INHERITED: &str = "accent-color: auto; border-collapse: separate; border-spacing: 0px; caption-side: top; \
    caret-color: currentcolor; color: rgb(0, 0, 0); color-scheme: normal; cursor: auto; direction: ltr; \
    empty-cells: show; fill: rgb(0, 0, 0); fill-opacity: 1; fill-rule: nonzero; font-family: \"Times New Roman\"; \
    font-feature-settings: normal; font-kerning: auto; font-size: 16px; font-stretch: 100%; font-style: normal; \
    font-variant: normal; font-weight: 400; hyphens: manual; letter-spacing: normal; line-height: normal; \
    list-style-image: none; list-style-position: outside; list-style-type: disc; overflow-wrap: normal; \
    pointer-events: auto; quotes: auto; stroke: none; stroke-dasharray: none; stroke-dashoffset: 0px; \
    stroke-linecap: butt; stroke-linejoin: miter; stroke-opacity: 1; stroke-width: 1px; tab-size: 8; \
    text-align: start; text-anchor: start; text-indent: 0px; text-rendering: auto; text-shadow: none; \
    text-transform: none; text-wrap: wrap; visibility: visible; white-space: normal; word-break: normal; \
    word-spacing: 0px; writing-mode: horizontal-tb";

const OTHERS: &str = "align-content: normal; align-items: normal; align-self: auto; animation-delay: 0s; \
    animation-direction: normal; animation-duration: 0s; animation-fill-mode: none; animation-iteration-count: 1; \
    animation-name: none; animation-play-state: running; animation-timing-function: ease; appearance: none; \
    aspect-ratio: auto; backdrop-filter: none; backface-visibility: visible; background-attachment: scroll; \
    background-clip: border-box; background-color: rgba(0, 0, 0, 0); background-image: none; \
    background-origin: padding-box; background-position: 0% 0%; background-repeat: repeat; background-size: auto; \
    border-bottom-color: currentcolor; border-bottom-left-radius: 0px; border-bottom-right-radius: 0px; \
    border-bottom-style: none; border-bottom-width: 3px; border-left-color: currentcolor; border-left-style: none; \
    border-left-width: 3px; border-right-color: currentcolor; border-right-style: none; border-right-width: 3px; \
    border-top-color: currentcolor; border-top-left-radius: 0px; border-top-right-radius: 0px; border-top-style: none; \
    border-top-width: 3px; bottom: auto; box-shadow: none; box-sizing: content-box; clear: none; clip: auto; \
    clip-path: none; column-count: auto; column-gap: normal; column-width: auto; contain: none; container-type: normal; \
    content: normal; content-visibility: visible; display: inline; filter: none; flex-basis: auto; flex-direction: row; \
    flex-grow: 0; flex-shrink: 1; flex-wrap: nowrap; float: none; grid-auto-columns: auto; grid-auto-flow: row; \
    grid-auto-rows: auto; grid-column-end: auto; grid-column-start: auto; grid-row-end: auto; grid-row-start: auto; \
    grid-template-areas: none; grid-template-columns: none; grid-template-rows: none; height: auto; isolation: auto; \
    justify-content: normal; justify-items: normal; justify-self: auto; left: auto; margin-bottom: 0px; \
    margin-left: 0px; margin-right: 0px; margin-top: 0px; mask-image: none; max-height: none; max-width: none; \
    min-height: 0px; min-width: 0px; mix-blend-mode: normal; object-fit: fill; object-position: 50% 50%; opacity: 1; \
    order: 0; outline-color: currentcolor; outline-offset: 0px; outline-style: none; outline-width: 3px; \
    overflow-anchor: auto; overflow-x: visible; overflow-y: visible; overscroll-behavior: auto; padding-bottom: 0px; \
    padding-left: 0px; padding-right: 0px; padding-top: 0px; perspective: none; position: static; resize: none; \
    right: auto; rotate: none; row-gap: normal; scale: none; scroll-behavior: auto; scroll-margin-bottom: 0px; \
    scroll-margin-left: 0px; scroll-margin-right: 0px; scroll-margin-top: 0px; scroll-snap-align: none; \
    scroll-snap-type: none; scrollbar-gutter: auto; scrollbar-width: auto; table-layout: auto; \
    text-decoration-color: currentcolor; text-decoration-line: none; text-decoration-style: solid; text-overflow: clip; \
    top: auto; touch-action: auto; transform: none; transform-origin: 50% 50%; transform-style: flat; \
    transition-behavior: normal; transition-delay: 0s; transition-duration: 0s; transition-property: all; \
    transition-timing-function: ease; translate: none; unicode-bidi: normal; user-select: auto; \
    vertical-align: baseline; width: auto; will-change: auto; z-index: auto; zoom: 1";

/// What the standard says of a longhand.
#[derive(Clone, Copy)]
pub struct Longhand {
    pub initial: &'static str,
    pub is_inherited: bool,
}

impl Longhand {
    /// One that is not listed has no initial value.
    pub fn named(name: &str) -> Longhand {
        static BY_NAME: LazyLock<FxHashMap<&str, Longhand>> = LazyLock::new(|| all().collect());
        BY_NAME.get(name).copied().unwrap_or(Longhand { initial: "", is_inherited: false })
    }
}

fn all() -> impl Iterator<Item = (&'static str, Longhand)> {
    [(INHERITED, true), (OTHERS, false)].into_iter().flat_map(|(list, is_inherited)| {
        let declarations = list.split("; ").filter_map(|declaration| declaration.split_once(": "));
        declarations.map(move |(name, initial)| (name, Longhand { initial, is_inherited }))
    })
}

/// The longhands that a computed style lists, in order.
pub fn longhand_names() -> Vec<&'static str> {
    let mut names: Vec<_> = all().map(|(name, _)| name).collect();
    names.sort_unstable();
    names
}

/// The property that a prefixed or logical name stands for, in text that runs from left to right.
pub fn physical(name: &str) -> String {
    const SIDES: [(&str, &str); 6] = [
        ("inline-start", "left"),
        ("inline-end", "right"),
        ("block-start", "top"),
        ("block-end", "bottom"),
        ("inline-size", "width"),
        ("block-size", "height"),
    ];
    let is_alias =
        |rest: &&str| ["animation", "transition", "transform", "user-select"].iter().any(|own| rest.starts_with(own));
    let name = name.strip_prefix("-webkit-").filter(is_alias).unwrap_or(name);
    match SIDES.iter().find(|(logical, _)| name.contains(logical)) {
        Some((logical, side)) => name.trim_start_matches("inset-").replace(logical, side),
        None => name.to_owned(),
    }
}
