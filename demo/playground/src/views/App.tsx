import { embedded, page } from "../state/navigation.ts";
import { notice } from "../state/notice.ts";
import { Header } from "./Header.tsx";
import { LessonIndex, LessonPanel } from "./Lessons.tsx";
import { PictureLab, takeFiles } from "./PictureLab.tsx";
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
    takeFiles(event.dataTransfer?.files);
  },
  { capture: true },
);

function Notice() {
  if (!notice.value) return null;
  const { text, isProblem, action } = notice.value;
  return (
    <div class={`notice ${isProblem ? "problem" : ""}`} role={isProblem ? "alert" : "status"}>
      <p>{text}</p>
      {action && (
        <button type="button" onClick={action.run}>
          {action.label}
        </button>
      )}
      <button type="button" onClick={() => (notice.value = null)}>
        Dismiss
      </button>
    </div>
  );
}

export function App() {
  return (
    <div class={`app ${embedded.value ? "embedded" : ""}`}>
      <Header />
      <Notice />
      {PAGES[page.value]()}
    </div>
  );
}
