import { effect } from "@preact/signals";
import { addressOf, currentLink, embedded, type Page, page } from "../state/navigation.ts";
import { read, watching, write } from "../state/stored.ts";
import { Icon } from "./Icon.tsx";
import { Share } from "./Share.tsx";

const SECTIONS: [label: string, href: string, pages: Page[]][] = [
  ["Playground", "#playground", ["playground"]],
  ["Lessons", "#lessons", ["lessons", "lesson"]],
  ["Picture lab", "#picture", ["picture"]],
  ["Copy race", "#race", ["race"]],
];

/** Empty follows the system. */
const THEME = "stridewise.theme";
export const theme = watching(() => read(THEME) ?? "");
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

function switchTheme() {
  const dark = getComputedStyle(document.documentElement).colorScheme === "dark";
  write(THEME, dark ? "light" : "dark");
}

function Logo() {
  return (
    <h1 class="logo">
      <svg viewBox="0 0 19 19" aria-hidden="true">
        {Array.from({ length: 9 }, (_, at) => (
          <rect
            key={at}
            class={at % 4 === 0 ? `hue-${at / 4}` : ""}
            x={(at % 3) * 7}
            y={Math.floor(at / 3) * 7}
            width="5"
            height="5"
            rx="1.2"
          />
        ))}
      </svg>
      stridewise
    </h1>
  );
}

export function Header() {
  if (embedded.value) {
    return (
      <header class="top">
        <Logo />
        <a class="top-end" href={addressOf(currentLink(false))} target="_blank" rel="noopener">
          Open in the playground
        </a>
      </header>
    );
  }
  return (
    <header class="top">
      <Logo />
      <nav aria-label="Sections">
        {SECTIONS.map(([label, href, pages]) => (
          <a key={href} href={href} aria-current={pages.includes(page.value) ? "page" : undefined}>
            {label}
          </a>
        ))}
        {location.protocol !== "file:" && <a href="demo/">JS demo</a>}
      </nav>
      <div class="top-end">
        <button
          type="button"
          class="square"
          aria-label="Switch between light and dark"
          onClick={switchTheme}
        >
          <Icon name="theme" />
        </button>
        {page.value !== "race" && page.value !== "lessons" && <Share />}
      </div>
    </header>
  );
}
