from fcm_maps.play.forecast import draft_seats as draft_seats
