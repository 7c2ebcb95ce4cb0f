// Holds what the patches shorten to built-ins that they do not touch. Its value is what differed.
(() => {
  const faults = [];
  const expect = (name, found, wanted) => Object.is(found, wanted) || faults.push(name);

  const joined = (...parts) => parts.join("");
  const rope = "a".repeat(9000) + "b".repeat(9000);
  const values = [undefined, null, true, false, 0, -0, 1, 0.5 * 2, 1.5, NaN, 0n, 1n, 2n ** 70n, Symbol("pear"), {}, []];
  values.push(expect, "", "1", "pear", "plum", joined("pe", "ar"), joined("1"), Symbol.for("pear"), rope, joined(rope));
  const kind = (value) => {
    switch (value) {
      case "pear":
        return 0;
      case "1":
        return 1;
      case "":
        return 2;
      default:
        return -1;
    }
  };
  const orDefault = ({ value = "none" }) => value;
  for (const [at, one] of values.entries()) {
    const isTrue = Boolean(one);
    expect(`not ${at}`, !one, [true, false][+isTrue]);
    expect(`and ${at}`, one && "next", [one, "next"][+isTrue]);
    expect(`or ${at}`, one || "next", ["next", one][+isTrue]);
    expect(`chain ${at}`, (!one && 1) || (one && 2), [1, 2][+isTrue]);
    expect(`if ${at}`, one ? 1 : 0, +isTrue);
    expect(`nullish ${at}`, one ?? "next", [one, "next"][+(at < 2)]);
    expect(`default ${at}`, orDefault({ value: one }), [one, "none"][+(at < 1)]);
    expect(`switch ${at}`, kind(one), ["pear", "1", ""].indexOf(one));
    for (const [place, other] of values.entries()) {
      const isSame = [one].indexOf(other) + 1;
      expect(`${at} === ${place}`, +(one === other), isSame);
      expect(`${at} !== ${place}`, one !== other ? 0 : 1, isSame);
    }
  }

  // Objects that share their first steps go their own ways, and none may see another's.
  let seed = 7;
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const made = Array.from({ length: 2000 }, (_, number) => {
    const object = { a: number, b: number, a2: 0 };
    const model = new Map(Object.entries(object));
    for (let step = random(random(20) ? 8 : 150); step > 0; step--) {
      const name = `p${random(step > 8 ? 200 : 3)}`;
      if (!random(9)) (delete object[name], model.delete(name));
      else if (random(9)) ((object[name] = step), model.set(name, step));
      else if (!model.has(name)) Object.defineProperty(object, `hidden${step}`, { value: step });
    }
    if (!random(9)) Object.setPrototypeOf(object, null);
    if (!random(9)) Object.freeze(object);
    return [object, model];
  });
  for (const [at, [object, model]] of made.entries()) {
    expect(`object ${at}`, `${Object.entries(object)}`, `${[...model]}`);
  }

  class Given {
    constructor(object) {
      return object;
    }
  }
  class Stamped extends Given {
    stamp = 1;
  }
  const stamp = (object) => {
    try {
      return new Stamped(object).stamp;
    } catch (error) {
      return error.name;
    }
  };
  expect("plain", stamp({}), 1);
  expect("again", stamp({ stamp: 0 }), 1);
  expect("sealed", stamp(Object.seal({})), "TypeError");
  expect("proxy", stamp(new Proxy({}, { defineProperty: () => false })), "TypeError");
  expect("array", Object.assign([], { own: 1 }).own + [].concat.length, 2);
  return faults.join(", ");
})();
