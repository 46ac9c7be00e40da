// The page in a real browser, against the binary that KALPA names. The parts share one browser, to save its start.

import "./playing.js";
import "./studying.js";
import "./keeping.js";
import "./explaining.js";
