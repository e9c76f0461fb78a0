"""Registers the handler of each RPC by its name in the contract."""

from diktat_server.rpc.endpoint import Handler
from diktat_server.services.admin import AdminMatchService
from diktat_server.services.admin_players import AdminPlayerService
from diktat_server.services.admin_status import AdminStatusService
from diktat_server.services.hints import HintService
from diktat_server.services.ladder_entries import LadderEntryService
from diktat_server.services.ladders import LadderService
from diktat_server.services.lobby import LobbyService
from diktat_server.services.match_lists import MatchListService
from diktat_server.services.matchmaking import MatchmakingService
from diktat_server.services.packs import PackService
from diktat_server.services.play import PlayService
from diktat_server.services.players import PlayerService
from diktat_server.services.polling import PollService
from diktat_server.services.replays import ReplayService
from diktat_server.services.results import ResultService
from diktat_server.services.rules import RulesService


def build_handler_table(
    *,
    packs: PackService,
    match_lists: MatchListService,
    lobby: LobbyService,
    matchmaking: MatchmakingService,
    hints: HintService,
    replays: ReplayService,
    play: PlayService,
    polling: PollService,
    rules: RulesService,
    players: PlayerService,
    results: ResultService,
    ladders: LadderService,
    ladder_entries: LadderEntryService,
    admin_players: AdminPlayerService,
    admin_matches: AdminMatchService,
    admin_status: AdminStatusService,
) -> dict[str, Handler]:
    """Return the handler of every RPC in the contract, keyed by RPC name."""
    return {
        "GetServerInfo": packs.get_server_info,
        "ListPacks": packs.list_packs,
        "GetPack": packs.get_pack,
        "ListMatches": match_lists.list_matches,
        "ListAllMatches": match_lists.list_all_matches,
        "CreateMatch": lobby.create_match,
        "GetMatch": lobby.get_match,
        "JoinMatch": lobby.join_match,
        "LeaveMatch": lobby.leave_match,
        "AddBot": lobby.add_bot,
        "StartMatch": lobby.start_match,
        "CancelMatch": lobby.cancel_match,
        "JoinQueue": matchmaking.join_queue,
        "Rematch": matchmaking.rematch,
        "GetHint": hints.get_hint,
        "GetReview": hints.get_review,
        "GetRecord": replays.get_record,
        "ReplayMatch": replays.replay_match,
        "GetView": play.get_view,
        "Act": play.act,
        "Talk": play.talk,
        "Watch": play.watch,
        "Play": play.play,
        "Resign": play.resign,
        "ReclaimSeat": play.reclaim_seat,
        "Poll": polling.poll,
        "GetRules": rules.get_rules,
        "RegisterPlayer": players.register_player,
        "GetPlayer": players.get_player,
        "ReplacePlayerKey": players.replace_player_key,
        "EndSession": players.end_session,
        "DeletePlayer": players.delete_player,
        "ListMyMatches": results.list_my_matches,
        "GetResult": results.get_result,
        "ListResults": results.list_results,
        "ListLadders": ladders.list_ladders,
        "GetLadder": ladders.get_ladder,
        "CreateLadder": ladders.create_ladder,
        "UpdateLadder": ladders.update_ladder,
        "GetStandings": ladders.get_standings,
        "EnterLadder": ladder_entries.enter_ladder,
        "LeaveLadder": ladder_entries.leave_ladder,
        "BanPlayer": admin_players.ban_player,
        "BanAddress": admin_players.ban_address,
        "ListBans": admin_players.list_bans,
        "RenamePlayer": admin_players.rename_player,
        "VoidMatch": admin_players.void_match,
        "InspectMatch": admin_matches.inspect_match,
        "HandSeatToBot": admin_matches.hand_seat_to_bot,
        "AbortMatch": admin_matches.abort_match,
        "ExportRecord": admin_matches.export_record,
        "RepairMatch": admin_matches.repair_match,
        "AbortCallerMatches": admin_matches.abort_caller_matches,
        "DeleteMatch": admin_matches.delete_match,
        "GetStatus": admin_status.get_status,
        "ListStuckMatches": admin_status.list_stuck_matches,
        "ListCallers": admin_status.list_callers,
    }
