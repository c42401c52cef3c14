import benchmark from './Benchmark.test';
import calling from './Calling.test';
import offering from './Offering.test';
import resourcesAndPrompts from './ResourcesAndPrompts.test';
import { parameter } from './support';
import tripPlanner from './TripPlanner.test';

export default function suites(): void {
  if (parameter('benchmark') !== undefined) {
    benchmark();
    return;
  }
  calling();
  offering();
  resourcesAndPrompts();
  tripPlanner();
}
