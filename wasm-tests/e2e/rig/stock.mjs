// A page with spans and hidden text, the steps that read it, and what a person sees there.
export const STOCK = {
  page: `<p id="due">120.00 <span style="opacity:0">a</span> <span style="font-size:0">b</span>
      <span style="position:absolute;left:-9999px">c</span> <span style="color:#fff">d</span></p>
    <table aria-label="Stock"><thead><tr><th rowspan="2">Town<th colspan="2">Stock<tr><th>Item<th>Count
    <tbody><tr><td rowspan="2">Porto<td>Lamp<td>4<span style="opacity:0">0</span><tr><td>Desk<td>7
    <tfoot><tr><td colspan="2">All<td>11</table>`,
  steps: [
    { action: 'read_text', target: { locators: { css: '#due' } }, output: 'due' },
    { action: 'read_table', target: { role: 'table', name: 'Stock' }, output: 'stock' },
  ],
  outputs: {
    due: '120.00',
    stock: [
      { Town: 'Porto', 'Stock Item': 'Lamp', 'Stock Count': '4' },
      { Town: 'Porto', 'Stock Item': 'Desk', 'Stock Count': '7' },
    ],
  },
};
