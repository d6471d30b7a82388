import { showAlerts } from './alerts';
import { showAudit } from './audit';
import { showError } from './elements';
import { setUpMonitorForm, showMonitors } from './monitors';
import { setUpPrivacy } from './privacy';
import { setUpRunForm, showRoutines, showRuns } from './routines';
import { setUpSiteRules, showSites } from './sites';
import { setUpResume, showStop } from './stop';

const REFRESH_MS = 3000;

async function refresh(): Promise<void> {
  try {
    await showStop();
    await Promise.all([showMonitors(), showAlerts(), showRuns(), showRoutines(), showSites(), showAudit()]);
  } catch (error) {
    showError(error);
  }
}

// One at a time, so that an older state cannot be shown after a newer one.
let refreshed = refresh();
const again = () => {
  refreshed = refreshed.then(refresh);
};

setUpMonitorForm();
setUpResume();
setUpRunForm();
setUpPrivacy();
setUpSiteRules();
addEventListener('stale', again);
document.addEventListener('visibilitychange', again);
setInterval(() => document.hidden || again(), REFRESH_MS);
