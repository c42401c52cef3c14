// Ark's globals and ArkUI's components, as far as the Kit and the app use them.
declare const console: { warn(message: string): void; error(message: string): void };
declare function setTimeout(handler: () => void, delay?: number): number;
declare function clearTimeout(timer?: number): void;
declare function loadNativeModule(name: string): object;

declare const Entry: ClassDecorator;
declare const Component: ClassDecorator;
declare const State: PropertyDecorator;
declare const Prop: PropertyDecorator;
declare const Builder: MethodDecorator;

interface Resource {
  id: number;
}
type ResourceStr = string | Resource;
declare function $r(name: string, ...values: (string | number)[]): Resource;

declare enum FontWeight {
  Bold,
}
declare enum HorizontalAlign {
  Start,
}
declare enum InputType {
  Normal,
  Number,
  Password,
}

declare class CustomComponent {
  build(): void;
  aboutToAppear?(): void;
  aboutToDisappear?(): void;
}

interface Attributes {
  alignItems(value: HorizontalAlign): this;
  backgroundColor(value: ResourceStr): this;
  borderRadius(value: number): this;
  enabled(value: boolean): this;
  fontColor(value: ResourceStr): this;
  fontSize(value: number): this;
  fontWeight(value: FontWeight): this;
  height(value: number | string): this;
  layoutWeight(value: number): this;
  onChange(callback: (text: string) => void): this;
  onClick(callback: () => void): this;
  padding(value: number): this;
  type(value: InputType): this;
  width(value: number | string): this;
}
type ButtonAttribute = Attributes;
type ColumnAttribute = Attributes;
type ScrollAttribute = Attributes;
type TextAttribute = Attributes;
type TextInputAttribute = Attributes;
interface Spacing {
  space?: number;
}
interface TextInputOptions {
  text?: ResourceStr;
  placeholder?: ResourceStr;
}

declare function Button(label: ResourceStr): Attributes;
declare function Column(options?: Spacing): Attributes;
declare function Row(options?: Spacing): Attributes;
declare function Scroll(): Attributes;
declare function Text(content: ResourceStr): Attributes;
declare function TextInput(options: TextInputOptions): Attributes;
declare function ForEach<T>(items: T[], draw: (item: T, index: number) => void, key?: (item: T) => string): Attributes;
