// A shop's order page: a menu, a price list that it fetches, and a form of five controlled fields.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const SECTIONS = ["Pears", "Apples", "Cider", "Visits", "Account"];
const REGIONS = ["North", "South", "East", "West"];

function Prices({ pears }) {
  return (
    <table>
      <caption>This week's prices</caption>
      <thead>
        <tr>
          <th>Pear</th>
          <th>Ripe in</th>
          <th>A basket</th>
        </tr>
      </thead>
      <tbody>
        {pears.map(({ name, month, price }) => (
          <tr key={name}>
            <td>{name}</td>
            <td>{month}</td>
            <td>£{price}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function OrderForm({ onPlaced }) {
  const [order, setOrder] = useState({ name: "", email: "", street: "", region: REGIONS[0], agrees: false });
  const bound = (key) => ({
    value: order[key],
    onChange: (event) => setOrder({ ...order, [key]: event.target.value }),
  });
  async function place(event) {
    event.preventDefault();
    const response = await fetch("/orders", { method: "POST", body: JSON.stringify(order) });
    onPlaced(await response.text());
  }
  return (
    <form onSubmit={place}>
      <label>
        Name <input required {...bound("name")} />
      </label>
      <label>
        Email <input required type="email" {...bound("email")} />
      </label>
      <label>
        Street <input required {...bound("street")} />
      </label>
      <label htmlFor="region">Region</label>
      <select id="region" {...bound("region")}>
        {REGIONS.map((region) => (
          <option key={region}>{region}</option>
        ))}
      </select>
      <label>
        <input
          type="checkbox"
          checked={order.agrees}
          onChange={(event) => setOrder({ ...order, agrees: event.target.checked })}
        />
        I accept the terms
      </label>
      <button disabled={!order.agrees}>Place order</button>
    </form>
  );
}

function Shop() {
  const [[pears, setPears], [receipt, setReceipt]] = [useState(), useState()];
  useEffect(() => void fetch("/pears").then(async (response) => setPears(await response.json())), []);
  return (
    <>
      <nav>
        {SECTIONS.map((section) => (
          <a key={section} href={`/${section.toLowerCase()}`}>
            {section}
          </a>
        ))}
      </nav>
      <main>
        <h1>Order a basket</h1>
        <p>We pick on Monday and deliver by Friday. A basket holds about five kilograms of whatever is ripe.</p>
        {pears && <Prices pears={pears} />}
        {receipt ? <p role="status">{receipt}</p> : pears && <OrderForm onPlaced={setReceipt} />}
      </main>
      <footer>
        The orchard lies on a slope above the river. <a href="/terms">Terms</a>
      </footer>
    </>
  );
}

createRoot(document.getElementById("app")).render(<Shop />);
