// @generated from the declarations that ext-wasm/page/src/scripts/mod.rs describes
// Only for tsc, which fails here if a script's exports differ from their declarations.

import type * as declared from './page-types';

({}) as typeof import('../page/audit/main') satisfies declared.AuditFunctions;
({}) as typeof import('../page/axe/main') satisfies declared.AxeFunctions;
({}) as typeof import('../page/dom/main') satisfies declared.DomFunctions;
({}) as typeof import('../page/handover/main') satisfies declared.HandoverFunctions;
({}) as typeof import('../page/idle/main') satisfies declared.IdleFunctions;
({}) as typeof import('../page/inspect/main') satisfies declared.InspectFunctions;
({}) as typeof import('../page/looks/main') satisfies declared.LooksFunctions;
({}) as typeof import('../page/markup/main') satisfies declared.MarkupFunctions;
({}) as typeof import('../page/sections/main') satisfies declared.SectionsFunctions;
({}) as typeof import('../page/serp/main') satisfies declared.SerpFunctions;
({}) as typeof import('../page/transfer/main') satisfies declared.TransferFunctions;
({}) as typeof import('../page/xml/main') satisfies declared.XmlFunctions;
({}) as typeof import('../page/analytics/main') satisfies declared.AnalyticsFunctions;
({}) as typeof import('../page/hooks/main') satisfies declared.HooksFunctions;
({}) as typeof import('../page/namespaces/main') satisfies declared.NamespacesFunctions;
({}) as typeof import('../page/picker/main') satisfies declared.PickerFunctions;
({}) as typeof import('../page/reception/main') satisfies declared.ReceptionFunctions;
({}) as typeof import('../page/signals/main') satisfies declared.SignalsFunctions;
