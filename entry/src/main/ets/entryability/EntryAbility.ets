import UIAbility from '@ohos.app.ability.UIAbility';
import type window from '@ohos.window';

export default class EntryAbility extends UIAbility {
  onWindowStageCreate(stage: window.WindowStage): void {
    stage.loadContent('pages/Index').catch((error: Error) => console.error(`The page did not load: ${error.message}`));
  }
}
