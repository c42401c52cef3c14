/** A travel server in the manner of a map service. It calls no service: every answer comes from the sample data. */
import { createServer, type Server, type ToolDescription } from '../../interfaces/node/index.ts';
import { addDays, addMinutes, DATE, TIME, today } from './dates.ts';
import { chance, cityOf } from './lookup.ts';
import { type City, HOTELS, NOTICE } from './sample-data.ts';
import { BOOLEAN, listOf, NUMBER, record, STRING, text } from './schemas.ts';

const CITY = text('A city, in English or Chinese, such as Suzhou or 苏州');
const NAMES = { name: STRING, name_zh: STRING };
const ANSWER = { notice: STRING, city: STRING };
const SKIES = ['sunny', 'sunny', 'cloudy', 'overcast', 'rain'] as const;
const ANY_SIGHT = /^\s*$|sight|attraction|景点/i;
const DEPARTURES = ['08:00', '12:30', '17:30'];
const KM_PER_DEGREE = 111;

export function createAmap(): Server {
  const server = createServer({ name: 'amap', title: 'Travel (sample data)', version: '1.0.0' });
  for (const add of [addWeather, addSights, addTransit, addHotels, addRestaurants]) add(server);
  return server;
}

function lookUp(name: string, title: string, description: string): ToolDescription<never, never> {
  return {
    name,
    title,
    description: `${description} ${NOTICE}`,
    annotations: { readOnlyHint: true, idempotentHint: true, openWorldHint: false },
    'x-ohmcp': { cacheable: true, cacheTtlMs: 60_000, securityLevel: 'normal' },
  };
}

function answerFor({ names }: City): { notice: string; city: string } {
  return { notice: NOTICE, city: names[0] };
}

function ratingOf(city: City, name: string): number {
  return Math.round(40 + 9 * chance(city.names[0], name)) / 10;
}

function addWeather({ tools }: Server): void {
  tools.add({
    ...lookUp('maps_weather', 'Weather forecast', "A city's daily weather forecast (天气预报)."),
    inputSchema: record({ city: CITY }, { date: DATE, days: { type: 'integer', minimum: 1, maximum: 14 } }),
    outputSchema: record({
      ...ANSWER,
      forecasts: listOf(record({ date: DATE, weather: { enum: [...new Set(SKIES)] }, high_c: NUMBER, low_c: NUMBER })),
    }),
    handler({ city: place, date: first = today(), days = 3 }) {
      const city = cityOf(place);
      const [january, july] = city.highs;
      const forecasts = Array.from({ length: days }, (_, day) => {
        const date = addDays(first, day);
        const summer = (1 - Math.cos(((Number(date.slice(5, 7)) - 1) * Math.PI) / 6)) / 2;
        const luck = chance(city.names[0], date);
        const high_c = Math.round(january + (july - january) * summer + 3 - 6 * luck);
        return { date, weather: SKIES[Math.floor(luck * SKIES.length)] ?? 'sunny', high_c, low_c: high_c - 7 };
      });
      return { ...answerFor(city), forecasts };
    },
  });
}

function addSights({ tools }: Server): void {
  tools.add({
    ...lookUp('maps_text_search', 'Find sights', 'Sights and attractions in a city, by keyword (搜索景点).'),
    inputSchema: record({ keywords: text('Words of a name or category, or "sights" for all'), city: CITY }),
    outputSchema: record({
      ...ANSWER,
      pois: listOf(record({ ...NAMES, category: STRING, indoor: BOOLEAN, hours: NUMBER, ticket_yuan: NUMBER })),
    }),
    handler({ keywords, city: place }) {
      const city = cityOf(place);
      const words = keywords.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
      const pois = city.sights
        .filter((sight) => {
          const known = sight.slice(0, 3).join(' ').toLowerCase();
          return ANY_SIGHT.test(keywords) || words.some((word) => known.includes(word));
        })
        .map(([name, name_zh, category, indoor, hours, ticket_yuan]) => {
          return { name, name_zh, category, indoor, hours, ticket_yuan };
        });
      return { ...answerFor(city), pois };
    },
  });
}

function addTransit({ tools }: Server): void {
  const title = 'Public transport route';
  tools.add({
    ...lookUp('maps_direction_transit_integrated_by_address', title, 'Trains between two addresses (公交和高铁路线).'),
    inputSchema: record(
      { origin_address: text('Where to start'), destination_address: text('Where to arrive') },
      { origin_city: CITY, destination_city: CITY, date: DATE },
    ),
    outputSchema: record({
      notice: STRING,
      origin: STRING,
      destination: STRING,
      distance_km: NUMBER,
      routes: listOf(record({ line: STRING, departs: TIME, arrives: TIME, minutes: NUMBER, price_yuan: NUMBER })),
    }),
    handler({ origin_address, origin_city, destination_address, destination_city, date = today() }) {
      const [from, to] = [cityOf(origin_city ?? origin_address), cityOf(destination_city ?? destination_address)];
      const [origin, destination] = [from.names[0], to.names[0]];
      const distance_km = Math.max(10, kilometresBetween(from, to));
      const routes = DEPARTURES.map((time) => {
        const luck = chance(origin, destination, time);
        const minutes = Math.round(12 + distance_km / (4.5 - luck));
        const departs = `${date}T${time}`;
        const line = from === to ? 'Sample metro' : `Sample train G${7000 + Math.floor(luck * 1000)}`;
        return {
          line,
          departs,
          arrives: addMinutes(departs, minutes),
          minutes,
          price_yuan: Math.ceil(distance_km / 2),
        };
      });
      return { notice: NOTICE, origin, destination, distance_km, routes };
    },
  });
}

/** Flat enough for one corner of the map. */
function kilometresBetween({ position: [north, east] }: City, { position: [otherNorth, otherEast] }: City): number {
  const narrowing = Math.cos(((north + otherNorth) * Math.PI) / 360);
  return Math.round(KM_PER_DEGREE * Math.hypot(north - otherNorth, (east - otherEast) * narrowing));
}

function addHotels({ tools }: Server): void {
  tools.add({
    ...lookUp('hotel_search', 'Find hotels', 'Hotels in a city with prices, the best rated first (搜索酒店).'),
    inputSchema: record(
      { city: CITY },
      {
        check_in: DATE,
        nights: { type: 'integer', minimum: 1, maximum: 30 },
        max_price: { type: 'number', description: 'Yuan for one night' },
      },
    ),
    outputSchema: record({
      ...ANSWER,
      hotels: listOf(record({ ...NAMES, stars: NUMBER, rating: NUMBER, price_yuan: NUMBER, total_yuan: NUMBER })),
    }),
    handler({ city: place, check_in = today(), nights = 1, max_price = Infinity }) {
      const city = cityOf(place);
      const demand = 0.85 + 0.3 * chance(city.names[0], addDays(check_in, 0), 'hotels');
      const hotels = HOTELS.map(([name, name_zh, stars, yuan]) => {
        const price_yuan = Math.round(yuan * demand);
        return { name, name_zh, stars, rating: ratingOf(city, name), price_yuan, total_yuan: price_yuan * nights };
      });
      const affordable = hotels.filter(({ price_yuan }) => price_yuan <= max_price);
      return { ...answerFor(city), hotels: affordable.sort((a, b) => b.rating - a.rating) };
    },
  });
}

function addRestaurants({ tools }: Server): void {
  tools.add({
    ...lookUp('restaurant_search', 'Find restaurants', 'Restaurants in a city, the best rated first (搜索餐厅美食).'),
    inputSchema: record({ city: CITY }, { cuisine: { enum: ['local', 'noodles', 'snacks'] } }),
    outputSchema: record({
      ...ANSWER,
      restaurants: listOf(record({ ...NAMES, cuisine: STRING, dish: STRING, rating: NUMBER, price_yuan: NUMBER })),
    }),
    handler({ city: place, cuisine: wanted }) {
      const city = cityOf(place);
      const restaurants = city.dishes
        .map(([dish, chinese, cuisine, price_yuan]) => {
          const names = { name: `Sample ${cuisine} house`, name_zh: `示例${chinese}馆` };
          return { ...names, cuisine, dish, rating: ratingOf(city, dish), price_yuan };
        })
        .filter(({ cuisine }) => cuisine === (wanted ?? cuisine));
      return { ...answerFor(city), restaurants: restaurants.sort((a, b) => b.rating - a.rating) };
    },
  });
}
