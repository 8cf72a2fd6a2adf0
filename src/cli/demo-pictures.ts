// Drawings of the sample sale's items, so that the demo needs no network.
export const PICTURES_PATH = '/demo/pictures/';

const RUNNER = `
<path d="M68 250c-6-34-2-70 8-104 3-9 13-10 19-3 15 19 42 22 60-4l9-14c5-7 14-7 19 1
  20 33 56 68 108 85 30 9 50 20 52 42z" fill="#e8492f"/>
<path d="M68 250c-5-28-3-57 3-86 26 14 42 46 44 87z" fill="#b82f1c"/>
<path d="M272 252c0-20 8-34 21-40 29 9 48 20 50 41z" fill="#f4795b"/>
<g fill="none" stroke="#fff" stroke-linecap="round">
  <path d="m176 163 20-12m-4 29 21-13m-2 28 20-13m0 26 19-13" stroke-width="6"/>
  <path d="M136 212h46m-36 17h70" stroke-width="7" opacity=".55"/>
</g>
<path d="M64 244c70 8 190 10 280 2 10 14 2 36-26 38H80c-18 0-24-22-16-40z" fill="#fff"/>
<path d="M63 272c80 6 200 6 278-1-5 10-14 17-29 17H82c-10 0-17-7-19-16z" fill="#2b2a33"/>`;

const HEADPHONES = `
<g fill="none" stroke-linecap="round">
  <path d="M110 220v-42a90 90 0 0 1 180 0v42" stroke="#8d9bb5" stroke-width="10"/>
  <path d="M116 146a90 90 0 0 1 168 0" stroke="#232b40" stroke-width="24"/>
</g>
<g fill="#33406a">
  <rect x="86" y="202" width="50" height="84" rx="24"/>
  <rect x="264" y="202" width="50" height="84" rx="24"/>
</g>
<g fill="#1b2133">
  <rect x="118" y="188" width="38" height="112" rx="19"/>
  <rect x="244" y="188" width="38" height="112" rx="19"/>
</g>
<path d="M102 230v28m196-28v28" stroke="#f0b35c" stroke-width="5" stroke-linecap="round"/>`;

const WATCH = `
<rect x="164" y="62" width="72" height="248" rx="16" fill="#5d6b45"/>
<path d="M173 74v224m54-224v224" stroke="#cfd6b4" stroke-width="2" stroke-dasharray="6 5"/>
<rect x="270" y="175" width="18" height="22" rx="4" fill="#8f959c"/>
<circle cx="200" cy="186" r="77" fill="#c5cad0"/>
<circle cx="200" cy="186" r="67" fill="#1f2622"/>
<g fill="none" stroke="#f3efdc">
  <circle cx="200" cy="186" r="56" stroke-width="10" pathLength="120" stroke-dasharray="1 9"
    stroke-dashoffset=".5"/>
  <path d="m173 168 27 18 38-25" stroke-width="6" stroke-linecap="round" stroke-linejoin="round"/>
</g>
<path d="m204 175-19 55" stroke="#f08a3c" stroke-width="2.5" stroke-linecap="round"/>
<circle cx="200" cy="186" r="5" fill="#f08a3c"/>`;

function staged(drawing: string, backdrop: string): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 400">
<rect width="400" height="400" fill="${backdrop}"/>
<circle cx="200" cy="200" r="150" fill="#fff" opacity=".45"/>
<g transform="translate(0 8)">${drawing}</g></svg>`;
}

/** By file name, which is the item's SKU. */
export const PICTURES = new Map([
  ['runner-42.svg', staged(RUNNER, '#fbd9c9')],
  ['headphones.svg', staged(HEADPHONES, '#d6e0f5')],
  ['watch.svg', staged(WATCH, '#dfe6cd')],
]);
