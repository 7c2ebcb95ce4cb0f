import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

function Order() {
  const [baskets, setBaskets] = useState(0);
  const [name, setName] = useState("");
  const [note, setNote] = useState("");
  const [pear, setPear] = useState("comice");
  const [isGift, setGift] = useState(false);
  const [orders, setOrders] = useState([]);
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 500);
    return () => clearInterval(timer);
  }, []);
  const submit = (event) => {
    event.preventDefault();
    setOrders([...orders, `${baskets} of ${pear} for ${name}${isGift ? ", wrapped" : ""}: ${note}`]);
    setName("");
  };
  return (
    <form onSubmit={submit}>
      <p>Baskets: {baskets}</p>
      <button id="more" type="button" onClick={() => setBaskets(baskets + 1)}>
        More
      </button>
      <input id="name" value={name} onChange={(event) => setName(event.target.value)} />
      <textarea id="note" value={note} onChange={(event) => setNote(event.target.value)} />
      <select id="pear" value={pear} onChange={(event) => setPear(event.target.value)}>
        <option value="comice">Comice</option>
        <option value="conference">Conference pear</option>
      </select>
      <label id="gift">
        <input type="checkbox" checked={isGift} onChange={(event) => setGift(event.target.checked)} /> Gift
      </label>
      <button disabled={!name}>Order</button>
      {orders.map((order) => (
        <p key={order}>{order}</p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(<Order />);
