/**
 * Sample data, written for the demo. The cities and sights exist. The hotels, restaurants, prices, ratings, trains and
 * weather are invented, and are no guide for a real trip.
 */

export const NOTICE = 'Sample data, invented for the ohmcp demo.';

type Names = readonly [english: string, chinese: string];
type Sight = readonly [...Names, category: string, indoor: boolean, hours: number, ticketYuan: number];
type Dish = readonly [...Names, cuisine: string, yuan: number];

export interface City {
  readonly names: Names;
  readonly position: readonly [latitude: number, longitude: number];
  /** The usual daily highs, in °C. */
  readonly highs: readonly [january: number, july: number];
  readonly sights: readonly Sight[];
  readonly dishes: readonly Dish[];
}

export const CITIES: readonly City[] = [
  {
    names: ['Shanghai', '上海'],
    position: [31.23, 121.47],
    highs: [8, 33],
    sights: [
      ['The Bund', '外滩', 'street', false, 2, 0],
      ['Yu Garden', '豫园', 'garden', false, 2, 40],
      ['Shanghai Museum', '上海博物馆', 'museum', true, 3, 0],
      ['Shanghai Tower', '上海中心大厦', 'tower', true, 2, 180],
      ["Jing'an Temple", '静安寺', 'temple', false, 1, 50],
      ['Power Station of Art', '上海当代艺术博物馆', 'museum', true, 2, 0],
    ],
    dishes: [
      ['Soup dumplings', '小笼包', 'snacks', 45],
      ['Red-braised pork', '红烧肉', 'local', 120],
      ['Scallion oil noodles', '葱油拌面', 'noodles', 30],
    ],
  },
  {
    names: ['Suzhou', '苏州'],
    position: [31.3, 120.59],
    highs: [8, 33],
    sights: [
      ["Humble Administrator's Garden", '拙政园', 'garden', false, 3, 80],
      ['Suzhou Museum', '苏州博物馆', 'museum', true, 2, 0],
      ['Pingjiang Road', '平江路', 'street', false, 2, 0],
      ['Tiger Hill', '虎丘', 'park', false, 3, 70],
      ['Lingering Garden', '留园', 'garden', false, 2, 55],
      ['Suzhou Silk Museum', '苏州丝绸博物馆', 'museum', true, 2, 0],
      ['Kunqu Opera Museum', '中国昆曲博物馆', 'museum', true, 1, 0],
    ],
    dishes: [
      ['Squirrel-shaped fish', '松鼠鳜鱼', 'local', 150],
      ['Three-shrimp noodles', '三虾面', 'noodles', 90],
      ['Osmanthus cake', '桂花糕', 'snacks', 25],
    ],
  },
  {
    names: ['Hangzhou', '杭州'],
    position: [30.27, 120.16],
    highs: [9, 34],
    sights: [
      ['West Lake', '西湖', 'park', false, 3, 0],
      ['Lingyin Temple', '灵隐寺', 'temple', false, 3, 75],
      ['National Tea Museum', '中国茶叶博物馆', 'museum', true, 2, 0],
      ['Xixi Wetland', '西溪湿地', 'park', false, 3, 80],
      ['Zhejiang Provincial Museum', '浙江省博物馆', 'museum', true, 2, 0],
      ['Hefang Street', '河坊街', 'street', false, 2, 0],
    ],
    dishes: [
      ['Dongpo pork', '东坡肉', 'local', 110],
      ["Pian'erchuan noodles", '片儿川', 'noodles', 30],
      ['Dingsheng cake', '定胜糕', 'snacks', 20],
    ],
  },
  {
    names: ['Nanjing', '南京'],
    position: [32.06, 118.8],
    highs: [7, 32],
    sights: [
      ['Ming Xiaoling Mausoleum', '明孝陵', 'park', false, 3, 70],
      ['Nanjing Museum', '南京博物院', 'museum', true, 3, 0],
      ['Confucius Temple', '夫子庙', 'temple', false, 2, 30],
      ['Xuanwu Lake', '玄武湖', 'park', false, 2, 0],
      ['Six Dynasties Museum', '六朝博物馆', 'museum', true, 2, 30],
      ['Zhan Garden', '瞻园', 'garden', false, 1, 30],
    ],
    dishes: [
      ['Salted duck', '盐水鸭', 'local', 80],
      ['Duck blood vermicelli', '鸭血粉丝汤', 'noodles', 25],
      ['Beef potstickers', '牛肉锅贴', 'snacks', 30],
    ],
  },
  {
    names: ['Beijing', '北京'],
    position: [39.9, 116.41],
    highs: [2, 32],
    sights: [
      ['Forbidden City', '故宫', 'palace', false, 3, 60],
      ['Temple of Heaven', '天坛', 'temple', false, 2, 35],
      ['National Museum of China', '中国国家博物馆', 'museum', true, 3, 0],
      ['Summer Palace', '颐和园', 'garden', false, 3, 30],
      ['Capital Museum', '首都博物馆', 'museum', true, 2, 0],
      ['Nanluoguxiang', '南锣鼓巷', 'street', false, 2, 0],
    ],
    dishes: [
      ['Roast duck', '烤鸭', 'local', 160],
      ['Zhajiang noodles', '炸酱面', 'noodles', 35],
      ['Jianbing', '煎饼', 'snacks', 15],
    ],
  },
];

/** Every city has these, at prices of its own. */
export const HOTELS: readonly (readonly [...Names, stars: number, yuan: number])[] = [
  ['Sample Courtyard Inn', '示例庭院客栈', 3, 260],
  ['Sample Riverside Hotel', '示例河畔酒店', 4, 480],
  ['Sample Grand Hotel', '示例大饭店', 5, 920],
];
