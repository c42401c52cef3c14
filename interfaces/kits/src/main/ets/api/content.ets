// MCP's content, resources and prompts. Fields that are not named here arrive all the same.

/**
 * One part of a result or a prompt.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface Content {
  type: 'text' | 'image' | 'audio' | 'resource' | 'resource_link';
  text?: string;
  /** Base64, for an image or audio. */
  data?: string;
  mimeType?: string;
  /** With `name`, for a link. */
  uri?: string;
  name?: string;
  resource?: ResourceContents;
}

/**
 * What a resource holds: `text`, or `blob` in Base64.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface ResourceContents {
  uri: string;
  mimeType?: string;
  text?: string;
  blob?: string;
}

/**
 * What everything in a list has.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface Listed {
  name: string;
  title?: string;
  description?: string;
}

/**
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface Resource extends Listed {
  uri: string;
  mimeType?: string;
}

/**
 * A family of resources, named by an RFC 6570 template.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface ResourceTemplate extends Listed {
  uriTemplate: string;
  mimeType?: string;
}

/**
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface PromptArgument extends Listed {
  required?: boolean;
}

/**
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface Prompt extends Listed {
  arguments?: PromptArgument[];
}

/**
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface PromptMessage {
  role: 'user' | 'assistant';
  content: Content;
}

/**
 * A prompt with its arguments filled in.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface PromptResult {
  description?: string;
  messages: PromptMessage[];
}
