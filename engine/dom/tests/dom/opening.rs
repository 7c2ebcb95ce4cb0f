//! What a person can open or is about to see. Such text is in brackets.

use crate::support::check;

#[test]
fn details_are_folded() {
    check("<details>a<summary>b</summary><summary>c</summary><p>d<p hidden>e</details>", "[a] b [c] [d]");
    check("<details open><summary>a</summary>b</details><p hidden=until-found>c", "a b [c]");
}

#[test]
fn a_visible_control_opens_what_it_points_at() {
    for control in
        ["aria-controls='q p'", "href=#p", "data-bs-target=#p", "data-tab=p", "popovertarget=p", "aria-expanded=false"]
    {
        check(&format!("<h2><a {control}>a</a></h2><div id=p hidden>b<i hidden>c</i></div><p hidden>d"), "a [b]");
        check(&format!("z<h2 hidden><a {control}>a</a></h2><div id=p hidden>b</div>"), "z");
    }
    check("<b role=tab id=t>a</b><p role=tabpanel aria-labelledby=t style=visibility:hidden><i>b", "a [b]");
    check("<a href=#p>a</a><div style='height:0;overflow:hidden'><div id=p>b</div></div>", "a [b]");
    check("<a href=#p>a</a><div id=p hidden><a href=#q>b</a></div><p id=q hidden>c", "a [b] [c]");
}

#[test]
fn pointing_does_not_open_everything() {
    check("a<a href=#p></a><a href=#p style=color:#fff>b</a><p id=p hidden>c", "a");
    check("<a href=#p>a</a><div hidden>b<p id=p>c</div>", "a");
    check("<a href=#p>a</a><script id=p>b</script><p role=tabpanel hidden>c", "a");
    check("<a href=#p>a</a><div><template shadowrootmode=open><p id=p hidden>b", "a");
    check("a<div id=p hidden><a href=#p>b</a></div>", "a");
}

#[test]
fn text_that_fades_in_is_content() {
    let keyframes = "<style>@keyframes in{to{opacity:1}} @keyframes turn{to{transform:rotate(1turn)}}</style>";
    for entrance in [
        "style='opacity:0;animation:1s ease in forwards'",
        "style='opacity:0;transition:opacity .3s'",
        "style='opacity:0;transform:translateY(20px)'",
        "style=opacity:0 data-aos=up",
        "style=visibility:hidden class='wow fadeIn'",
        "style=display:none v-cloak",
    ] {
        check(&format!("{keyframes}a<p {entrance}>b<i style=opacity:0>c"), "a [b]");
    }
    for still in [
        "style='opacity:0;animation:turn 1s'",
        "style='opacity:0;animation:absent 1s'",
        "style='opacity:0;transition:color 1s'",
        "style='opacity:0;transition:opacity 1s;position:absolute'",
        "style='opacity:0;animation:in 1s;display:none'",
        "style=opacity:0 class=sale",
    ] {
        check(&format!("{keyframes}a<p {still}>b"), "a");
    }
}

#[test]
fn the_slides_of_a_carousel_are_content() {
    check(
        "<div><p class='slide cloned' aria-hidden=true>c<p class=slide>a<p class=slide aria-hidden=true>b</div>",
        "a [b]",
    );
    check("<div class=carousel><div style='transform:translateX(-2400px)'><p>a<p>b</div></div>c", "[a] [b] c");
    check("a<p class=slide hidden>b", "a");
}

#[test]
fn a_cloaked_page_is_content() {
    check("<body style=opacity:0>a<p hidden>b", "[a]");
    check("<div id=app style=display:none>a</div><script></script>", "[a]");
    check("<i>…</i><div hidden><h1>The harbour at night</h1></div><script></script>", "… [The harbour at night]");
    check("<h1>a</h1><div hidden><h1>The harbour at night</h1></div><script></script>", "a");
    check("<nav>Boats and fares</nav><main style=opacity:0>Timetable</main>", "Boats and fares [Timetable]");
    check("<p hidden>a", "");
}

#[test]
fn sections_that_are_called_folded_open_beside_their_trigger() {
    check("<div class=faq-question>a</div> <div class=faq-answer hidden>b</div>", "a [b]");
    check("<p>a</p><div class=faq-answer hidden>b</div><button>c</button><p hidden>d", "a c");
    check("<p role=tabpanel>a<p role=tabpanel hidden>b<p role=tabpanel id=p hidden>c", "a [b]");
    check("<details><summary>a</summary><p aria-hidden=true>b</details>", "a [b]");
    check("<details><summary>a</summary><p>b<p aria-hidden=true>c</details>", "a [b]");
}

#[test]
fn the_page_behind_a_modal_is_content() {
    let page = "<div aria-hidden=true>a<i aria-hidden=true>b</i></div><p hidden>c</p>";
    check(&format!("{page}<div><div role=dialog aria-modal=true>d</div></div>"), "[a] d");
    check(&format!("{page}<dialog id=p>d</dialog><a href=#p>e</a>"), "[d] e");
}

#[test]
fn the_source_of_a_visible_formula_is_content() {
    let math = "<math><semantics><mi>x</mi><annotation encoding=application/x-tex>y</annotation><annotation>z</semantics></math>";
    check(&format!("a<span><span style=display:none>{math}</span><img aria-hidden=true></span>"), "a [x] [y]");
    check(
        &format!("a<span><span style=clip-path:inset(50%)>{math}</span><span aria-hidden=true>b</span></span>"),
        "a [x] [y]",
    );
    check(&format!("a<span style=display:none>{math}</span>"), "a");
    check("a<script type='math/tex; mode=display'>x</script>", "a [x]");
}

#[test]
fn text_with_a_copy_for_screen_readers_is_read_once() {
    let spoken = "style='position:absolute;clip:rect(0 0 0 0)'";
    check(&format!("<p><b aria-hidden=true>T</b><b {spoken}>T</b>ides"), "T ides");
    check(&format!("<p><b {spoken}>$4.50</b> <b aria-hidden=true>$4<sup>.50</sup></b>"), "$4 .50");
    check(&format!("a<p><b aria-hidden=true>b</b><b {spoken}>c</b>"), "a");
    check(&format!("a<p><b aria-hidden=true hidden>b</b><b {spoken}>b</b>"), "a");
}

#[test]
fn a_skip_link_does_not_open_a_view_that_another_has_replaced() {
    let views = "<section id=m hidden>b</section><section>c</section>";
    check(&format!("<a href=#m>Skip to it</a>{views}"), "Skip to it c");
    check(&format!("<a href=#m class=skip-link>a</a>{views}"), "a c");
    check(&format!("<a href=#m>a</a>{views}"), "a [b] c");
    check("<script></script><section hidden><h1>The old view</h1></section><section>c</section>", "c");
    check("<a href=#m class=skip-link>a</a><section id=m hidden>b</section><section class=n>c</section>", "a [b] c");
    check("<a href=#m class=skip-link>a</a><main id=m hidden>b</main><footer>c</footer>", "a [b] c");
}
