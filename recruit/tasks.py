from muster.jobs.execution import handler
from recruit.services import fetching, importing, leftovers, schedule, segments, upkeep

handler(schedule.IMPORT)(importing.run_import)
handler(schedule.UNDO)(importing.run_undo)
handler(schedule.FETCH)(fetching.run_fetch)
handler(schedule.SEGMENT)(segments.build)
handler(schedule.UPKEEP)(upkeep.run_upkeep)
handler(schedule.RELINK)(upkeep.run_upkeep)
handler(schedule.EXPIRE)(lambda run: leftovers.expire())
