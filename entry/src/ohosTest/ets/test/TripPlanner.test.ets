import { afterEach, beforeEach, describe, expect, it, Level } from '@ohos/hypium';
import type ohmcp from '@ohos/ohmcp';
import { type Plan, Planner, type Trip } from '../../../main/ets/trip/planner';
import { BUNDLE, connect } from './support';

const TRIP: Trip = { from: '上海', to: '苏州', date: '2030-04-30', days: 3 };

export default function tripPlanner(): void {
  describe('TripPlanner', () => {
    let session: ohmcp.Session;
    beforeEach(async () => {
      session = await connect();
    });
    afterEach(() => session.close());

    it('plansEachDayAndVisitsNoSightTwice', Level.LEVEL0, async () => {
      const plan = await new Planner(session).plan(TRIP);
      expect(plan.days.map((day) => day.forecast.date).join()).assertEqual('2030-04-30,2030-05-01,2030-05-02');
      expect(`${plan.outward.departs} ${plan.back.departs}`).assertEqual('2030-04-30T08:00 2030-05-02T17:30');
      const sights = plan.days.flatMap((day) => day.sights.map((sight) => sight.name_zh));
      expect(sights.length).assertLarger(3);
      expect(new Set(sights).size).assertEqual(sights.length);
    });

    it('saysWhenACityIsUnknown', Level.LEVEL0, async () => {
      const trip: Trip = { from: '上海', to: 'Atlantis', date: TRIP.date, days: 2 };
      expect(await new Planner(session).plan(trip).catch((error: Error) => error.message)).assertContain('Atlantis');
    });

    it('putsTheTripInTheCalendar', Level.LEVEL0, async () => {
      const planner = new Planner(session);
      await planner.addToCalendar(await planner.plan(TRIP));
      expect((await session.callTool('calendar.list_events')).content[0].text).assertContain('上海 → 苏州');
    });

    it('offersTheLatestPlan', Level.LEVEL0, async () => {
      const planner = new Planner(session);
      await planner.offerCurrentTrip();
      expect((await session.callTool(`${BUNDLE}.current_trip`)).isError).assertTrue();
      const plan = await planner.plan(TRIP);
      const offered = (await session.callTool(`${BUNDLE}.current_trip`)).structuredContent as Plan;
      expect(JSON.stringify(offered)).assertEqual(JSON.stringify(plan));
    });
  });
}
