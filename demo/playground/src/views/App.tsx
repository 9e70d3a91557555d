import { embedded, notice, page } from "../state/navigation.ts";
import { Header } from "./Header.tsx";
import { LessonIndex, LessonPanel } from "./Lessons.tsx";
import { PictureLab, takeFile } from "./PictureLab.tsx";
import { Race } from "./Race.tsx";
import { Workbench } from "./Workbench.tsx";

const PAGES = {
  playground: () => <Workbench />,
  lesson: () => <Workbench guide={<LessonPanel />} />,
  picture: () => <Workbench guide={<PictureLab />} />,
  lessons: () => <LessonIndex />,
  race: () => <Race />,
};

const carriesFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

addEventListener("dragover", (event) => carriesFiles(event) && event.preventDefault());
addEventListener(
  "drop",
  (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    takeFile(event.dataTransfer?.files[0]);
  },
  { capture: true },
);

export function App() {
  return (
    <div class={`app ${embedded.value ? "embedded" : ""}`}>
      <Header />
      {notice.value && (
        <div class="notice" role="alert">
          <p>{notice.value}</p>
          <button type="button" onClick={() => (notice.value = null)}>
            Dismiss
          </button>
        </div>
      )}
      {PAGES[page.value]()}
    </div>
  );
}
