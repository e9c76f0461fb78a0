import "./styles/index.css";

import { render } from "preact";

import { App } from "./App";
import { installFocusRecovery } from "./ui/focus";

render(<App />, document.getElementById("app") ?? document.body);
installFocusRecovery();
