//! Each HTML element's interface, and the attributes that it reflects. <https://html.spec.whatwg.org/#element-interfaces>

/// An interface, its tags, and its attributes as [`reflect_all`](super::reflect_all) spells them.
#[rustfmt::skip]
pub const INTERFACES: &[(&str, &str, &str)] = &[
    ("HTMLAnchorElement", "a", "href@ target download ping rel rev hreflang type name charset coords shape"),
    ("HTMLAreaElement", "area", "href@ alt coords shape target download ping rel noHref!"),
    ("HTMLAudioElement", "audio", ""),
    ("HTMLBaseElement", "base", "href@ target"),
    ("HTMLBodyElement", "body", "text link vLink aLink bgColor background"),
    ("HTMLBRElement", "br", "clear"),
    ("HTMLButtonElement", "button", "name disabled!"),
    ("HTMLCanvasElement", "canvas", "width+300 height+150"),
    ("HTMLDataElement", "data", "value"),
    ("HTMLDataListElement", "datalist", ""),
    ("HTMLDetailsElement", "details", "name open!"),
    ("HTMLDialogElement", "dialog", "open!"),
    ("HTMLDirectoryElement", "dir", "compact!"),
    ("HTMLDivElement", "div", "align"),
    ("HTMLDListElement", "dl", "compact!"),
    ("HTMLEmbedElement", "embed", "src@ type width height align name"),
    ("HTMLFieldSetElement", "fieldset", "name disabled!"),
    ("HTMLFontElement", "font", "color face size"),
    ("HTMLFormElement", "form", "name target rel acceptCharset autocomplete=on,off method=get,post,dialog noValidate! \
        enctype=application/x-www-form-urlencoded,multipart/form-data,text/plain \
        encoding=application/x-www-form-urlencoded,multipart/form-data,text/plain"),
    ("HTMLFrameElement", "frame", "name src@ scrolling frameBorder longDesc@ noResize! marginHeight marginWidth"),
    ("HTMLFrameSetElement", "frameset", "cols rows"),
    ("HTMLHeadElement", "head", ""),
    ("HTMLHeadingElement", "h1 h2 h3 h4 h5 h6", "align"),
    ("HTMLHRElement", "hr", "align color noShade! size width"),
    ("HTMLHtmlElement", "html", "version"),
    ("HTMLIFrameElement", "iframe", "src@ srcdoc name allow width height loading=eager,lazy allowFullscreen! align \
        scrolling frameBorder longDesc@ marginHeight marginWidth"),
    ("HTMLImageElement", "img", "src@ alt srcset sizes useMap isMap! loading=eager,lazy decoding=auto,sync,async name \
        width+0 height+0 lowsrc@ align hspace+0 vspace+0 longDesc@ border"),
    ("HTMLInputElement", "input", "name accept alt dirName max min pattern placeholder step src@ align useMap \
        defaultValue defaultChecked! disabled! multiple! readOnly! required! maxLength+-1 minLength+-1 size*20 \
        width+0 height+0"),
    ("HTMLLabelElement", "label", "htmlFor"),
    ("HTMLLegendElement", "legend", "align"),
    ("HTMLLIElement", "li", "value#0 type"),
    ("HTMLLinkElement", "link", "href@ rel rev as media type hreflang integrity disabled! imageSrcset imageSizes charset \
        target"),
    ("HTMLMapElement", "map", "name"),
    ("HTMLMarqueeElement", "marquee", "behavior bgColor direction height width hspace+0 vspace+0 scrollAmount+6 \
        scrollDelay+85 trueSpeed!"),
    ("HTMLMediaElement", "", "src@ preload=metadata,none,auto autoplay! loop! controls! defaultMuted!"),
    ("HTMLMenuElement", "menu", "compact!"),
    ("HTMLMetaElement", "meta", "name content httpEquiv media scheme"),
    ("HTMLMeterElement", "meter", ""),
    ("HTMLModElement", "ins del", "cite@ dateTime"),
    ("HTMLObjectElement", "object", "data@ type name width height align archive code declare! hspace+0 vspace+0 standby \
        codeBase@ codeType useMap border"),
    ("HTMLOListElement", "ol", "type reversed! start#1 compact!"),
    ("HTMLOptGroupElement", "optgroup", "label disabled!"),
    ("HTMLOptionElement", "option", "disabled! defaultSelected!"),
    ("HTMLOutputElement", "output", "name"),
    ("HTMLParagraphElement", "p", "align"),
    ("HTMLParamElement", "param", "name value type valueType"),
    ("HTMLPictureElement", "picture", ""),
    ("HTMLPreElement", "pre listing xmp", "width#0"),
    ("HTMLProgressElement", "progress", ""),
    ("HTMLQuoteElement", "blockquote q", "cite@"),
    ("HTMLScriptElement", "script", "src@ type charset integrity defer! noModule! event htmlFor"),
    ("HTMLSelectElement", "select", "name disabled! multiple! required! size+0"),
    ("HTMLSlotElement", "slot", "name"),
    ("HTMLSourceElement", "source", "src@ type srcset sizes media width+0 height+0"),
    ("HTMLSpanElement", "span", ""),
    ("HTMLStyleElement", "style", "media type"),
    ("HTMLTableCaptionElement", "caption", "align"),
    ("HTMLTableCellElement", "td th", "headers scope=,row,col,rowgroup,colgroup abbr colSpan*1 rowSpan+1 align axis \
        height width ch chOff noWrap! vAlign bgColor"),
    ("HTMLTableColElement", "col colgroup", "span*1 align ch chOff vAlign width"),
    ("HTMLTableElement", "table", "align border frame rules summary width bgColor cellPadding cellSpacing"),
    ("HTMLTableRowElement", "tr", "align ch chOff vAlign bgColor"),
    ("HTMLTableSectionElement", "thead tbody tfoot", "align ch chOff vAlign"),
    ("HTMLTemplateElement", "template", "shadowRootMode=,open,closed shadowRootClonable! shadowRootDelegatesFocus! \
        shadowRootSerializable!"),
    ("HTMLTextAreaElement", "textarea", "name dirName placeholder wrap disabled! readOnly! required! cols*20 rows*2 \
        maxLength+-1 minLength+-1"),
    ("HTMLTimeElement", "time", "dateTime"),
    ("HTMLTitleElement", "title", ""),
    ("HTMLTrackElement", "track", "src@ kind=subtitles,captions,descriptions,chapters,metadata label srclang default!"),
    ("HTMLUListElement", "ul", "compact! type"),
    ("HTMLUnknownElement", "", ""),
    ("HTMLVideoElement", "video", "poster@ playsInline! width+0 height+0"),
];

/// Attributes that several interfaces reflect, each with the names of those between `HTML` and `Element`.
#[rustfmt::skip]
pub const SHARED: &[(&str, &str)] = &[
    ("Image Link Media Script", "crossOrigin?=anonymous,use-credentials"),
    ("Image Link Script", "fetchPriority=auto,high,low"),
    ("Anchor Area IFrame Image Link Script", "referrerPolicy=,no-referrer,no-referrer-when-downgrade,same-origin,origin,\
        strict-origin,origin-when-cross-origin,strict-origin-when-cross-origin,unsafe-url"),
    ("Button Input", "formMethod=,get,post,dialog formNoValidate! formTarget popoverTargetAction=toggle,show,hide \
        formEnctype=,application/x-www-form-urlencoded,multipart/form-data,text/plain"),
];

/// The tags whose interface is `HTMLElement` itself.
pub const PLAIN: &str = "abbr acronym address article aside b basefont bdi bdo big center cite code dd dfn dt em \
    figcaption figure footer header hgroup i kbd main mark nav nobr noembed noframes noscript plaintext rb rp rt rtc \
    ruby s samp search section small strike strong sub summary sup tt u var wbr";
