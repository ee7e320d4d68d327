from django.urls import include, path

from collection.views import (
    campaigns,
    dashboard,
    entities,
    holds,
    invitations,
    listed,
    overview,
    payments,
    recruiting,
    review,
    workers,
)

app_name = "collection"

of_campaign = [
    path("", dashboard.dashboard, name="campaign"),
    path("outlook/", dashboard.outlook, name="outlook"),
    path("export/<slug:table>.<slug:extension>", dashboard.export, name="export"),
    path("edit/", campaigns.edit, name="edit"),
    path("state/", campaigns.set_state, name="state"),
    path("rename-value/", campaigns.rename_value, name="rename-value"),
    path("give-up/", campaigns.give_up, name="give-up"),
    path("delete/", campaigns.delete, name="delete"),
    path("workers/", workers.workers, name="workers"),
    path("workers/add/", listed.add_people, name="add-people"),
    path("workers/waiting/", workers.waiting, name="waiting"),
    path("workers/vouch/", workers.vouch, name="vouch"),
    path("workers/<int:pk>/", workers.worker, name="worker"),
    path("workers/<int:pk>/data.json", workers.personal_data, name="worker-data"),
    path("workers/<int:pk>/act/", workers.act, name="worker-action"),
    path("recruit/", recruiting.recruit, name="recruit"),
    path("recruit/enrol/", recruiting.confirm, name="enrol"),
    path("entities/", entities.entities, name="entities"),
    path("entities/known/", entities.known_names, name="known"),
    path("entities/known/end-warm-up/", entities.end_warm_up, name="end-warm-up"),
    path("entities/<int:pk>/", entities.entity, name="entity"),
    path("entities/<int:pk>/act/", entities.act, name="entity-action"),
    path("review/", review.queue, name="review"),
    path("review/many/", review.resolve_many, name="resolve-many"),
    path("review/<int:pk>/", review.resolve, name="resolve"),
    path("invitations/", invitations.invitations, name="invitations"),
    path("invitations/text/", invitations.wording, name="invitation-text"),
    path("invitations/send/", invitations.send, name="send"),
    path("invitations/open-link/", invitations.open_link, name="open-link"),
    path("payments/", payments.payments, name="payments"),
    path("payments/pay-out/", payments.pay_out, name="pay-out"),
    path("payments/<int:pk>.csv", payments.payout_file, name="payout-file"),
]

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("restore/", holds.review, name="restore-hold"),
    path("campaigns/", overview.campaigns, name="campaigns"),
    path("campaigns/new/", campaigns.new, name="new"),
    path("campaigns/preview/", campaigns.preview, name="preview"),
    path("campaigns/<int:campaign>/", include(of_campaign)),
]
