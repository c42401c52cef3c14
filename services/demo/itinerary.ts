/** From the travel server's answers to the days of a trip. It calls nothing. */
import { addMinutes } from './dates.ts';

export interface Forecast {
  date: string;
  weather: string;
  high_c: number;
  low_c: number;
}

interface Route {
  line: string;
  departs: string;
  arrives: string;
  price_yuan: number;
}

export interface Transit {
  origin: string;
  destination: string;
  routes: Route[];
}

/** The `structuredContent` of each look-up. */
export interface Findings {
  weather: { forecasts: Forecast[] };
  sights: { pois: { name: string; indoor: boolean; hours: number; ticket_yuan: number }[] };
  outward: Transit;
  back: Transit;
  hotels: { hotels: { name: string; total_yuan: number }[] };
  restaurants: { restaurants: { name: string; dish: string; price_yuan: number }[] };
}

export interface Activity {
  title: string;
  start: string;
  end: string;
  yuan: number;
}

export interface Plan {
  from: string;
  to: string;
  days: (Forecast & { activities: Activity[] })[];
  totalYuan: number;
}

const VISITS = ['09:30', '14:00'];
const DINNER = '18:30';
const CHECK_IN = '20:30';

/** It takes the first train out and the last one back, and keeps indoor sights for rain. */
export function arrange({ weather: { forecasts }, sights, outward, back, hotels, restaurants }: Findings): Plan {
  const [going, returning, hotel] = [outward.routes[0], back.routes.at(-1), hotels.hotels[0]];
  if (!going || !returning || !hotel) throw new Error('No train or no hotel was found.');
  const unseen = [...sights.pois];
  const fitsStay = (start: string): boolean => start > going.arrives && start < returning.departs;
  const lasting = (title: string, start: string, hours: number, yuan: number): Activity => {
    return { title, start, end: addMinutes(start, hours * 60), yuan };
  };
  const ride = ({ line, departs, arrives, price_yuan }: Route, { origin, destination }: Transit): Activity => {
    return { title: `${line}, ${origin} to ${destination}`, start: departs, end: arrives, yuan: price_yuan };
  };

  const activities = [
    ride(going, outward),
    ride(returning, back),
    lasting(`Check in at ${hotel.name}`, `${going.departs.slice(0, 10)}T${CHECK_IN}`, 0.5, hotel.total_yuan),
  ];
  const rainyFirst = forecasts.toSorted((a, b) => Number(b.weather === 'rain') - Number(a.weather === 'rain'));
  for (const { date, weather } of rainyFirst) {
    for (const start of VISITS.map((time) => `${date}T${time}`).filter(fitsStay)) {
      const suitable = unseen.findIndex(({ indoor }) => indoor === (weather === 'rain'));
      const [sight] = unseen.splice(Math.max(suitable, 0), 1);
      if (sight) activities.push(lasting(sight.name, start, sight.hours, sight.ticket_yuan));
    }
  }
  for (const [day, { date }] of forecasts.entries()) {
    const place = restaurants.restaurants[day % restaurants.restaurants.length];
    const start = `${date}T${DINNER}`;
    if (place && fitsStay(start))
      activities.push(lasting(`${place.dish} at ${place.name}`, start, 1.5, place.price_yuan));
  }

  activities.sort((a, b) => a.start.localeCompare(b.start));
  return {
    from: outward.origin,
    to: outward.destination,
    days: forecasts.map((day) => ({
      ...day,
      activities: activities.filter(({ start }) => start.startsWith(day.date)),
    })),
    totalYuan: activities.reduce((sum, { yuan }) => sum + yuan, 0),
  };
}
