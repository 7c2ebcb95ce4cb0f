//! A tree on its way from a worker, which may be hostile.

use fastrand::Rng;
use gleaner_dom::Dom;
use gleaner_dom::serialize::{Shadows, outer_html};
use gleaner_dom::snapshot::Snapshot;

use crate::support::{assert_sound, by_id, dom, page_with, random_html, shown};
use crate::tree::mutate;

fn random_tree(random: &mut Rng) -> Dom {
    let mut dom = dom(&random_html(random));
    (0..10).for_each(|_| mutate(&mut dom, random));
    dom
}

#[test]
fn any_tree_comes_back_the_same() {
    let mut random = Rng::with_seed(6);
    for _ in 0..300 {
        let dom = random_tree(&mut random);
        let restored = Snapshot::of(&dom).restore().unwrap().dom;
        assert_sound(&restored);
        let [before, after] = [dom, restored].map(|dom| outer_html(&dom, Dom::DOCUMENT, Shadows::Declare));
        assert_eq!(before, after);
    }
}

#[test]
fn live_state_comes_along() {
    let mut dom = dom("<input id=a type=checkbox><p>a</p><x-y id=b>b</x-y><i id=c>c</i>d");
    let [a, b, c] = ["a", "b", "c"].map(|id| by_id(&dom, id));
    dom.control_state_mut(a).checked = Some(true);
    dom.mark_defined(b);
    dom.focused = Some(c);
    dom.set_scripted_sheets(Dom::DOCUMENT, Some(vec![":checked + p, x-y:defined, :focus {display:none}".into()]));
    let restored = Snapshot::of(&dom).restore().unwrap();
    assert_eq!(restored.live_ids[by_id(&restored.dom, "c").index()].node, c);
    assert_eq!(shown(&page_with(restored.dom, &[])), "d");
}

#[test]
fn a_corrupted_snapshot_is_refused_or_makes_a_sound_page() {
    let mut random = Rng::with_seed(7);
    let mut outcomes = [0; 2];
    for _ in 0..200 {
        let honest = postcard::to_stdvec(&Snapshot::of(&random_tree(&mut random))).unwrap();
        for _ in 0..20 {
            let mut bytes = honest.clone();
            for _ in 0..random.usize(1..4) {
                bytes[random.usize(..honest.len())] = if random.bool() { random.u8(..8) } else { random.u8(..) };
            }
            let Ok(snapshot) = postcard::from_bytes::<Snapshot>(&bytes) else { continue };
            let restored = snapshot.restore();
            outcomes[usize::from(restored.is_ok())] += 1;
            if let Ok(restored) = restored {
                assert_sound(&restored.dom);
                shown(&page_with(restored.dom, &[]));
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
