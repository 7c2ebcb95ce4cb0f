//! What hides text, and what only looks as if it did.

use gleaner_dom::Page;
use gleaner_dom::style::{Hidden, Visibility};

use crate::support::{by_id, check, dom, page_with, shown};

#[test]
fn each_way_of_hiding_is_known_by_its_reason() {
    let cases: &[(Hidden, &[&str])] = &[
        (
            Hidden::Display,
            &[
                "DISPLAY : None",
                r"d\69splay:n\6f ne",
                "display:/**/none",
                "display:none;display:bogus",
                "content-visibility:hidden",
            ],
        ),
        (Hidden::Visibility, &["visibility:hidden", "visibility:collapse"]),
        (
            Hidden::Opacity,
            &[
                "opacity:0",
                "opacity:.01",
                "opacity:0%",
                "opacity:-1",
                "opacity:calc(1 - 1)",
                "filter:blur(1px) opacity(0)",
            ],
        ),
        (
            Hidden::FontSize,
            &[
                "font-size:0",
                "font-size:1px",
                "font-size:.01em",
                "font:0/0 a",
                "font:700 0px serif",
                "font-size:calc(1em - 16px)",
            ],
        ),
        (
            Hidden::Size,
            &[
                "height:0;overflow:hidden",
                "max-height:0;overflow:auto;padding:0 18px",
                "width:1px;height:1px;overflow:clip",
                "transform:scale(0)",
                "transform:rotate(3deg) scaleY(0)",
                "scale:0",
                "transform:matrix(0,0,0,0,0,0)",
                "zoom:.01",
            ],
        ),
        (
            Hidden::Clip,
            &[
                "position:absolute;clip:rect(0 0 0 0)",
                "position:absolute;clip:rect(1px,1px,1px,1px)",
                "clip-path:inset(50%)",
                "clip-path:inset(0 100% 0 0)",
                "clip-path:circle(0)",
                "clip-path:polygon(0 0,0 0,0 0)",
            ],
        ),
        (
            Hidden::OffScreen,
            &[
                "position:absolute;left:-9999px",
                "position:relative;top:-100em",
                "position:absolute;right:200vw",
                "position:absolute;left:-100%",
                "position:fixed;top:100vh",
                "position:absolute;left:9999px",
                "position:absolute;inset:-9999px auto auto 0",
                "margin-left:-9999px",
                "margin:-5000px 0 0",
                "text-indent:-9999px",
                "text-indent:100%;overflow:hidden",
                "transform:translateX(-200vw)",
                "translate:0 -9999px",
                "position:fixed;transform:translateX(-100%)",
            ],
        ),
        (
            Hidden::Color,
            &[
                "color:transparent",
                "color:rgb(0 0 0/0)",
                "color:#0000",
                "-webkit-text-fill-color:transparent",
                "color:white",
                "color:#fefefe",
                "color:hsl(0,0%,100%)",
                "color:oklch(1 0 0)",
                "color:lab(100 0 0)",
                "background:#000",
                "color:red;background:currentColor",
                "color:hsl(120deg 100% 25%);background:green no-repeat",
                "color:#808080;background:rgba(0,0,0,.5)",
            ],
        ),
    ];
    for &(reason, styles) in cases {
        for style in styles {
            let page = Page::from_html(&format!("<p>Seen<p id=a style='{style}'>Unseen"));
            let text = gleaner_dom::Tree::first_child(&page, by_id(page.dom(), "a")).unwrap();
            assert_eq!(page.style(text).visibility, Visibility::Hidden(reason), "{style}");
        }
    }
}

#[test]
fn layout_that_resembles_hiding_hides_nothing() {
    for style in [
        "height:0",
        "height:0;overflow:hidden;padding-bottom:56.25%",
        "height:0;min-height:100%;overflow:hidden",
        "height:0;flex:1;overflow:auto",
        "display:table;height:1px;overflow:hidden",
        "left:-9999px",
        "clip:rect(0 0 0 0)",
        "position:relative;left:50%;margin-left:-50vw",
        "margin:0 -9999px;padding:0 9999px",
        "float:left;margin-left:-100%",
        "position:absolute;left:-9999px;right:-9999px;margin:auto",
        "position:absolute;top:9000px",
        "transform:translateY(9000px)",
        "position:fixed;left:50%;top:50%;transform:translate(-50%,-50%)",
        "text-indent:-2em",
        "opacity:.3",
        "filter:alpha(opacity=0)",
        "font-size:1.2",
        "font:400 1em/0 serif",
        "clip-path:polygon(0 0,100% 0,100% 90%,0 100%)",
        "zoom:0",
        r"display:none\9",
        "color:#ccc",
        "color:#fff;background:url(a.png)",
        "color:#fff;background:#fff linear-gradient(red,blue)",
        "color:#fff;text-shadow:0 0 2px #000",
        "color:transparent;-webkit-text-stroke:1px red",
        "color:#fff;mix-blend-mode:difference",
        "color:transparent;background:linear-gradient(red,blue);-webkit-background-clip:text",
        "color:#fff;background:color-mix(in srgb,red,blue)",
    ] {
        check(&format!("<p style='{style}'>Seen"), "Seen");
    }
}

#[test]
fn the_user_agent_hides_data_and_fallbacks() {
    check(
        "<title>t</title>a<script>b</script><style>c{}</style><template>d</template><!--e--><noscript>f</noscript>",
        "a",
    );
    check(
        "a<p hidden>b</p><p aria-hidden=TRUE>c</p><p aria-hidden=false>d</p><p hidden style=display:block>e",
        "a d e",
    );
    check("<dialog>a</dialog><dialog open>b</dialog><div popover>c</div><datalist><option>d</datalist>", "b");
    check(
        "a<iframe>b</iframe><video><p>c</p></video><canvas>d</canvas><object data=x>e</object><object>f</object>",
        "a f",
    );
    check(
        "<svg>a<title>b</title><desc>c</desc><defs><text>d</text></defs><text>e</text><text opacity=0>f</text><g display=none><text>g",
        "e",
    );
    check(
        "a<font color=white>b</font><table bgcolor=000080><tr><td><font color=#fff>c</font><font color=navy>d",
        "a c",
    );
}

#[test]
fn children_undo_only_what_is_inherited() {
    check("a<p style=visibility:hidden>b<i style=visibility:visible>c</i><i>d", "a c");
    check("a<p style=font-size:0>b<i style=font-size:1rem>c</i><i style=font-size:2em>d", "a c");
    check("a<p style=color:#fff>b<i style=color:red>c</i><a href=x>d</a><i style=background:red>e", "a c d e");
    check("a<p style=opacity:0><i style=opacity:1>b</i><p style=display:none><i style=display:block>c", "a");
    check("a<p style=opacity:.2>b<i style=opacity:.2>c", "a b");
    check("<svg font-size=0><text>a</text><text font-size=1>b", "b");
    check("<html style=font-size:100px><p style=font-size:.08rem>a", "a");
}

#[test]
fn light_text_may_lie_on_something_dark() {
    let hero = |inside: &str| format!("<div class=hero style=position:relative>{inside}</div><p style=color:#fff>z");
    check(&hero("<h1 style=color:#fff>a</h1><picture><img src=x style=position:absolute></picture>"), "a");
    check(&hero("<div style='position:absolute;background:#0008'></div><h1 style=color:#fff>a</h1>"), "a");
    check(&hero("<img src=x><h1 style='position:absolute;color:#fff'>a</h1>"), "a");
    check(&hero("<style>.hero::before{content:'';background:#000}</style><h1 style=color:#fff>a</h1>"), "a");
    check(&hero("<img src=x style=position:absolute><p style='color:#fff;background:#fff'>a</p>b"), "b");
    check(&hero("<img src=x><p style=color:#fff>a</p>b"), "b");
    check(&hero("<div data-bg=x><p style=color:#fff>a</div>"), "a");
    check("<style>::before{background:transparent}</style>a<p style=color:#fff>b", "a");
    check("<meta name=color-scheme content=dark>a<p style=color:#fff>b", "a b");
    check("<style>:root{color-scheme:dark}</style>a<p style=color:#fff>b", "a b");
}

#[test]
fn colours_are_doubted_where_a_missing_sheet_could_change_them() {
    let html = "<link rel=stylesheet href=a.css><div class=band><p style=color:#fff>a</div>\
        <p class=x style='color:#fff;background:#fff'>b</p><p style=color:transparent>c</p>d";
    assert_eq!(shown(&page_with(dom(html), &[])), "a d");
    assert_eq!(shown(&page_with(dom(html), &[("a.css", "")])), "d");
}

#[test]
fn a_tracking_pixel_is_hidden() {
    let page = Page::from_html("<img id=a width=1 height=1><img id=b width=40><img id=c style=color:transparent>");
    assert_eq!(["a", "b", "c"].map(|id| page.style(by_id(page.dom(), id)).is_shown()), [false, true, true]);
}
