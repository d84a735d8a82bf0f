// Code generated from apps/hello by `make generate`. DO NOT EDIT.

export type Clock = {
  time: string;
};

export type Greeting = {
  id: string;
  url: string;
  revision?: number;
  message: string;
  time: string;
  waves: number;
};

export type HelloInput = {
  /** Whom to greet. Default: world. */
  name?: string;
};

export type LoadInput = {
  id: string;
};

export type Press = {
  id: string;
  /** Only a card has this. */
  token: string;
  key: string;
};

export type Tools = {
  hello: { input: HelloInput; output: Greeting };
  get_time: { input: { [key: string]: never }; output: Clock };
  wave: { input: Press; output: Greeting };
  load_hello: { input: LoadInput; output: Greeting };
};
