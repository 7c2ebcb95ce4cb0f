use crate::{Context, Runtime};

fn context() -> Context {
    Context::full(&Runtime::new().unwrap()).unwrap()
}

fn eval(context: &Context, source: &str) -> String {
    context.with(|context| context.eval(source).unwrap_or_else(|_| panic!("{:?}", context.catch())))
}

/// Also shows that the patched build is the one that was linked.
#[test]
fn shapes_are_remembered_until_a_collection() {
    let context = context();
    let shapes = || context.runtime().memory_usage().shape_count;
    context.runtime().run_gc();
    let before = shapes();
    eval(&context, "for (let at = 0; at < 99; at++) ({ a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8 }); ''");
    assert!(shapes() >= before + 6);
    context.runtime().run_gc();
    assert!(shapes() <= before);
}

#[test]
fn the_patched_paths_agree_with_the_general_ones() {
    let context = context();
    for _ in 0..2 {
        assert_eq!(eval(&context, include_str!("agreement.js")), "");
        context.runtime().run_gc();
    }
}
