import type { BusinessError } from '@ohos.base';
import ohmcp from '@ohos/ohmcp';
import { type Plan, Planner, type Trip } from '../trip/planner';
import { PlanView } from './PlanView';

const DAY_MS = 86400000;

function tomorrow(): string {
  return new Date(Date.now() + DAY_MS - new Date().getTimezoneOffset() * 60000).toISOString().slice(0, 10);
}

@Entry
@Component
struct Index {
  @State from: string = '上海';
  @State to: string = '苏州';
  @State date: string = tomorrow();
  @State days: string = '3';
  @State url: string = 'ws://127.0.0.1:18080/ws';
  @State token: string = '';
  /** True on a stock device, until it has reached a daemon. */
  @State needsAddress: boolean = false;
  @State connected: boolean = false;
  @State busy: boolean = false;
  @State saved: boolean = false;
  @State problem: string = '';
  @State plan: Plan | undefined = undefined;
  private session?: ohmcp.Session;
  private planner?: Planner;

  aboutToAppear(): void {
    this.connect();
  }

  aboutToDisappear(): void {
    this.session?.close();
  }

  build() {
    Scroll() {
      Column({ space: 12 }) {
        Text($r('app.string.app_name')).fontSize(28).fontWeight(FontWeight.Bold)
        if (this.needsAddress) {
          this.addressForm()
        } else {
          this.tripForm()
        }
        if (this.problem !== '') {
          Text(this.problem).fontColor($r('app.color.problem'))
        }
        if (this.plan !== undefined) {
          PlanView({ plan: this.plan })
          Button(this.saved ? $r('app.string.added') : $r('app.string.add_to_calendar'))
            .enabled(this.connected && !this.busy && !this.saved)
            .onClick(() => this.addToCalendar())
        }
      }
      .alignItems(HorizontalAlign.Start)
      .padding(16)
    }
    .width('100%')
    .height('100%')
    .backgroundColor($r('app.color.background'))
  }

  @Builder
  addressForm() {
    Text($r('app.string.no_service'))
    TextInput({ text: this.url, placeholder: $r('app.string.address') }).onChange((text: string) => {
      this.url = text;
    })
    TextInput({ text: this.token, placeholder: $r('app.string.token') })
      .type(InputType.Password)
      .onChange((text: string) => {
        this.token = text;
      })
    Button($r('app.string.connect'))
      .enabled(!this.busy)
      .onClick(() => this.connect({ url: this.url, token: this.token }))
  }

  @Builder
  tripForm() {
    Row({ space: 8 }) {
      TextInput({ text: this.from, placeholder: $r('app.string.from') }).layoutWeight(1).onChange((text: string) => {
        this.from = text;
      })
      TextInput({ text: this.to, placeholder: $r('app.string.to') }).layoutWeight(1).onChange((text: string) => {
        this.to = text;
      })
    }
    Row({ space: 8 }) {
      TextInput({ text: this.date, placeholder: $r('app.string.first_day') }).layoutWeight(2).onChange((text: string) => {
        this.date = text;
      })
      TextInput({ text: this.days, placeholder: $r('app.string.days') })
        .type(InputType.Number)
        .layoutWeight(1)
        .onChange((text: string) => {
          this.days = text;
        })
    }
    Button(this.connected ? $r('app.string.plan') : $r('app.string.connect'))
      .enabled(!this.busy)
      .onClick(() => (this.connected ? this.planTrip() : this.connect()))
  }

  private connect(options?: ohmcp.ConnectOptions): void {
    this.attempt(async () => {
      const session = await ohmcp.connect(options);
      // The session reconnects by itself, and closes only if the app loses its permission or its token.
      session.on('stateChange', (state) => {
        this.connected = state !== 'closed';
      });
      this.session = session;
      this.planner = new Planner(session);
      this.connected = true;
      this.needsAddress = false;
      await this.planner.offerCurrentTrip();
    });
  }

  private planTrip(): void {
    this.attempt(async () => {
      const trip: Trip = { from: this.from, to: this.to, date: this.date.trim(), days: Number(this.days) };
      this.plan = await this.planner?.plan(trip);
      this.saved = false;
    });
  }

  private addToCalendar(): void {
    this.attempt(async () => {
      await this.planner?.addToCalendar(this.plan as Plan);
      this.saved = true;
    });
  }

  private async attempt(action: () => Promise<void>): Promise<void> {
    this.busy = true;
    this.problem = '';
    try {
      await action();
    } catch (error) {
      const failure = error as BusinessError;
      if (failure.code === ohmcp.ErrorCode.UNSUPPORTED) this.needsAddress = true;
      else this.problem = failure.message;
    } finally {
      this.busy = false;
    }
  }
}
