import { create } from "@bufbuild/protobuf";
import { UpdateSchema } from "@diktat/client";
import { expect, test } from "vitest";

import { mapStepIndex } from "./steps";

const move = create(UpdateSchema, { events: [{ kind: { case: "teamSent", value: {} } }] });
const offer = create(UpdateSchema, { events: [{ kind: { case: "offerMade", value: {} } }] });

test("mapStepIndex maps steps between viewers when only one sees the offers", () => {
  const trader = [move, offer, offer, move, offer, move];
  const spectator = [move, move, move];
  expect(trader.map((_, index) => mapStepIndex(trader, index, spectator))).toEqual([
    0, 0, 0, 1, 1, 2,
  ]);
  expect(spectator.map((_, index) => mapStepIndex(spectator, index, trader))).toEqual([0, 3, 5]);
});
