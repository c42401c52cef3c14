import { serveJobs } from '../serve-jobs.ts';
import { search } from './search.ts';

serveJobs(search);
