def shard(kind):
    return f"{STORE}/{kind}/" + "{key}/{part}.parquet"
