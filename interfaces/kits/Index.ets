import * as ohmcp from './src/main/ets/ohmcp';

export default ohmcp;
