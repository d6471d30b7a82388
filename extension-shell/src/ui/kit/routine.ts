// A routine's document, as far as the pages read it. They keep whatever else it holds.

export interface Target {
  role?: string;
  name?: string;
  icon?: string;
  row?: string[];
  column?: string;
  after?: string;
  rowColumn?: string;
  heading?: string;
  locators?: object;
  twins?: number;
  section?: string;
}

export interface Condition {
  text?: { contains?: string };
  url?: { contains?: string };
}

export interface Expect {
  requests?: string[];
  sends?: { value: string; was?: string }[];
  shows?: string[];
  path?: string;
  host?: string;
  opensTab?: boolean;
  closes?: boolean;
  quiet?: boolean;
}

export interface Step {
  action: string;
  target?: Target;
  to?: Target;
  url?: string;
  value?: string;
  values?: string[];
  files?: string[];
  key?: string;
  at?: string;
  replacing?: string;
  button?: string;
  accept?: boolean;
  output?: string;
  reason?: string;
  list?: string;
  as?: string;
  file?: string;
  routine?: string;
  params?: Record<string, string>;
  condition?: Condition;
  equals?: string;
  contains?: string;
  below?: string;
  above?: string;
  optional?: boolean;
  /** For `get_picture`. */
  picture?: string;
  expect?: Expect;
  steps?: Step[];
  else?: Step[];
}

export interface Param {
  name: string;
  label?: string;
  secret?: boolean;
  default?: string;
}

export interface Routine {
  name: string;
  description?: string;
  params: Param[];
  steps: Step[];
}

/** A parameter's name as a label. */
export const labelOf = (name: string): string =>
  name.replace(/[_.]/g, ' ').replace(/^./, (first) => first.toUpperCase());
