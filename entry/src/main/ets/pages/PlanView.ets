import i18n from '@ohos.i18n';
import type { Day, Plan } from '../trip/planner';
import type { Named, Route } from '../trip/travel';

function nameOf(place: Named): string {
  return i18n.System.getSystemLanguage().startsWith('zh') ? place.name_zh : place.name;
}

function describe(route: Route): string {
  return `${route.line}, ${route.departs.replace('T', ' ')}`;
}

function skyOf(weather: string): ResourceStr {
  switch (weather) {
    case 'sunny':
      return $r('app.string.sunny');
    case 'cloudy':
      return $r('app.string.cloudy');
    case 'overcast':
      return $r('app.string.overcast');
    case 'rain':
      return $r('app.string.rain');
    default:
      return weather;
  }
}

@Component
export struct PlanView {
  @Prop plan: Plan | undefined = undefined;

  build() {
    Column({ space: 8 }) {
      if (this.plan !== undefined) {
        Text($r('app.string.outward', describe(this.plan.outward)))
        Text($r('app.string.back', describe(this.plan.back)))
        Text($r('app.string.hotel', nameOf(this.plan.hotel), this.plan.hotel.price_yuan))
        ForEach(this.plan.days, (day: Day) => {
          this.dayCard(day)
        })
      }
    }
    .alignItems(HorizontalAlign.Start)
  }

  @Builder
  dayCard(day: Day) {
    Column({ space: 4 }) {
      Row({ space: 8 }) {
        Text(day.forecast.date).fontWeight(FontWeight.Bold)
        Text(skyOf(day.forecast.weather))
        Text(`${day.forecast.low_c}–${day.forecast.high_c} °C`)
      }
      Text(day.sights.map(nameOf).join(' · '))
      Text($r('app.string.dinner', nameOf(day.dinner)))
    }
    .alignItems(HorizontalAlign.Start)
    .width('100%')
    .padding(12)
    .borderRadius(12)
    .backgroundColor($r('app.color.card'))
  }
}
