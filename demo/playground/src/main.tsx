import "./styles/index.css";
import { render } from "preact";
import { loadSample } from "./labs/picture.ts";
import { startNavigation } from "./state/navigation.ts";
import { keepRunning } from "./state/outcome.ts";
import { App } from "./views/App.tsx";

loadSample();
startNavigation();
keepRunning();
render(<App />, document.body.appendChild(document.createElement("div")));
