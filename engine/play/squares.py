from fcm_maps.maps.squares import square_name as square_name
