from ..cells import horizon, markdown, mean, median, quantile, rival, runs

_SIZE = ["Problem", "Rounds", "Runs"]


def nine_channels(played):
    rows = [
        [title.partition(", ")[2], f"`{label}`", mean(x), median(x), quantile(x)]
        for title, results in played["collision-default-nine"].items()
        for label, x in results.items()
    ]
    return markdown(["Team", "Learner", "Mean regret", "Median", "95% quantile"], rows, labels=2)


def shared_means(played):
    rows = []
    for title, sensing in played["collision-default-sensing"].items():
        blind = played["collision-default-reward"][title]
        ours, ours_blind = sensing["recommended"], blind["recommended"]
        selfish = [rival(blind[x], ours, ours_blind) for x in ("Selfish", "Selfish, randomised")]
        cells = [mean(ours), rival(sensing["MCTopM"], ours), mean(ours_blind), *selfish]
        rows.append([*_size(title, ours), *cells])
    header = ["`recommended`, sensing", "`MCTopM`, sensing", "`recommended`, reward only"]
    return markdown([*_SIZE, *header, "`Selfish`", "`Selfish`, randomised"], rows)


def own_means(played):
    rows = []
    for title in played["collision-default-own-means"]:
        ours, beacon, ours_blind, *selfish = _with_own_means(played, title).values()
        cells = [
            mean(ours),
            rival(beacon, ours),
            mean(ours_blind),
            *(rival(x, ours, ours_blind) for x in selfish),
        ]
        rows.append([*_size(title, ours), *cells])
    return markdown([*_SIZE, *_with_own_means(played, "4 on 6")], rows)


def own_means_medians(played):
    results = _with_own_means(played, "4 on 6, T = 1,000,000")
    rows = [[label, median(result)] for label, result in results.items()]
    return markdown(["Learner", "Median regret"], rows)


def total_only(played):
    rows = []
    for title, results in played["collision-default-total"].items():
        ours = results["recommended"]
        rows.append([*_size(title, ours), mean(ours), rival(results["SharpIMED"], ours)])
    return markdown([*_SIZE, "`recommended`", "`SharpIMED`"], rows)


def _with_own_means(played, title):
    told = played["collision-default-own-means"][title]
    blind = played["collision-default-own-means-reward"][title]
    return {
        "`recommended`, collision bit": told["recommended"],
        "`BEACON`, collision bit": told["BEACON"],
        "`recommended`, reward only": blind["recommended"],
        "`Selfish`": blind["Selfish"],
        "`Selfish`, randomised": blind["Selfish, randomised"],
    }


def _size(title, result):
    return title.partition(", T = ")[0], horizon(result), runs(result)
