from muster.jobs.execution import handler
from recruit.services.graphs import graphs, look_ups
from recruit.services.imports import fetching
from recruit.services.imports.steps import importing, read_ahead
from recruit.services.maintenance import upkeep
from recruit.services.pools import schedule, temporary_data
from recruit.services.pools.steps import segments

handler(schedule.IMPORT)(importing.run_import)
handler(schedule.UNDO)(importing.run_undo)
handler(schedule.FETCH)(fetching.run_fetch)
handler(schedule.READ)(read_ahead.run_reader)
handler(schedule.SEGMENT)(segments.build)
handler(schedule.UPKEEP)(upkeep.run_upkeep)
handler(schedule.RELINK)(upkeep.run_upkeep)
handler(schedule.EMPTY_LOG)(upkeep.run_empty_log)
handler(schedule.BUILD_GRAPH)(graphs.run_build)
handler(schedule.LOOK_UP)(look_ups.run_look_ups)
handler(schedule.EXPIRE)(lambda run: temporary_data.expire())
