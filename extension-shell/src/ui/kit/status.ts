// Who uses the browser, and what waits for the person.

import { call, type Data, useData } from './call';

export interface Status {
  version: string;
  hostConnected: boolean;
  stopped: boolean;
  profileName: string | null;
  unreadAlerts: number;
  clients: { title: string; connected: boolean }[];
  tabs: { tabId: number; title: string; url: string; users: string[] }[];
}

export const useStatus = (): Data<Status> => useData(() => call<Status>('person.status'), [], 1000);
