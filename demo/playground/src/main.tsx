import "./styles/index.css";
import { render } from "preact";
import { loadSample } from "./labs/picture.ts";
import { startNavigation } from "./state/navigation.ts";
import { App } from "./views/App.tsx";

loadSample();
startNavigation();
render(<App />, document.body.appendChild(document.createElement("div")));
