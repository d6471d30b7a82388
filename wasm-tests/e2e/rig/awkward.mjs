// A page of elements that are hard to name. A person uses each, and the page reports which one was used.
const ICON = (d) => `<svg width="16" height="16"><path d="${d}"/></svg>`;
const PICTURE = 'data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==';
const rows = (make) => ['Ada', 'Bo', 'Cy'].map(make).join('');

export const AWKWARD_PAGE = `<meta charset="utf-8"><style>
    .new::after { content: ' New' } .cross::before { content: '×' } .tip { display: inline-block; width: 16px; height: 16px }
    .unseen { position: absolute; clip: rect(0, 0, 0, 0) } .faded a { opacity: 0 } .faded > :hover a { opacity: 1 }
  </style>
  <button id="generated" class="new">Reports</button>
  <button id="glyph" class="cross"></button>
  <button id="ligature"><i aria-hidden="true">delete</i></button>
  <button id="part"><span aria-label="3 unread">3</span> Inbox</button>
  <button id="hyphen">Sub&shy;scribe</button>
  <button id="spoken">Close<span class="unseen"> the banner</span></button>
  <button id="up">${ICON('M0 9h9V0z')}</button><button id="down">${ICON('M0 0h9v9z')}</button>
  <span id="tooltip" class="tip" title="Pin"></span>
  <img id="picture" alt="Logo" width="20" height="20" src="${PICTURE}">
  <div id="card" onclick="">Plan A<div>Ten seats</div></div>
  <h2 id="heading">Totals<br>this year</h2>
  <div><label>From</label><input id="from" placeholder="Date"><label>To</label><input id="to" placeholder="Date"></div>
  <table><tr><td>Town<td><input id="town"><tr><td id="cell">Oslo<td>Norway</table>
  <label id="styled"><input type="checkbox" hidden> Gift wrap</label>
  <div class="faded">${rows((who) => `<div><div><b>${who}</b></div><div><a id="archive${who}" href="#">Archive</a></div></div>`)}</div>
  <form aria-label="Team" onsubmit="return false"><div role="grid" aria-label="Members">
    ${rows((who) => `<div role="row"><span role="gridcell" contenteditable>${who}</span> <span role="gridcell">Member <button id="edit${who}">Edit</button></span></div>`)}
  </div></form>
  <script>
    window.used = [];
    const note = ({ target }) => {
      const id = target.closest('[id]')?.id;
      if (id && used.at(-1) !== id) used.push(id);
    };
    for (const type of ['click', 'input']) addEventListener(type, note);
    addEventListener('click', (event) => event.target.closest('a') && event.preventDefault());
  </script>`;

/** By id, in the order of use: the role and name that a step stores. */
export const AWKWARD = {
  generated: ['button', 'Reports New'],
  glyph: ['button', '×'],
  ligature: ['button', 'delete'],
  part: ['button', '3 unread Inbox'],
  hyphen: ['button', 'Subscribe'],
  spoken: ['button', 'Close the banner'],
  down: ['button', ''],
  picture: ['img', 'Logo'],
  card: ['generic', 'Plan A Ten seats'],
  heading: ['heading', 'Totals this year'],
  to: ['textbox', 'Date'],
  cell: ['cell', 'Oslo'],
  styled: ['checkbox', 'Gift wrap'],
  archiveBo: ['link', 'Archive'],
  editBo: ['button', 'Edit'],
  town: ['textbox', 'Town'],
  tooltip: ['generic', 'Pin'],
};

export async function useAwkward(person) {
  for (const id of Object.keys(AWKWARD)) {
    if (id === 'archiveBo') await person.hover('.faded b', 'Bo');
    if (id === 'card') await person.click(await person.sees('#card').then(({ x, y }) => ({ x, y: y - 9 })));
    else await (id === 'to' || id === 'town' ? person.type(`#${id}`, 'xq') : person.click(`#${id}`));
  }
}
